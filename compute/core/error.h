// The exceptions whose messages are shown to the user, as one sentence each.

#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace rfiscope {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> sentence, Args&&... args)
      : std::runtime_error(fmt::format(sentence, std::forward<Args>(args)...)) {}
};

/// The command line asks for something that no input could satisfy.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A GPU failure, after which the process may never be able to use the GPU again.
class GpuError : public Error {
 public:
  explicit GpuError(const std::string& what_failed)
      : Error("{}; try --device cpu.", what_failed), cause(what_failed) {}

  std::string cause;
};

/// Unwinds a job that the user has stopped.
class Cancelled : public Error {
 public:
  explicit Cancelled(std::string_view sentence = "Cancelled; nothing was written.")
      : Error("{}", sentence) {}
};

}  // namespace rfiscope
