#pragma once

#include <array>
#include <string>

namespace rfiscope {

/// A command line for Qt with nothing on it, since Qt would take some of ours for its own.
struct QtArguments {
  std::string name = "rfiscope";
  int count = 1;
  std::array<char*, 2> values{name.data(), nullptr};
};

}  // namespace rfiscope
