#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace rfiscope {

/// A failure told in one sentence that is fit to show to the user.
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

/// After one, the process may never be able to use the GPU again.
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
