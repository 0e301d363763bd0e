#pragma once

#include <string_view>

namespace rfiscope {

/// The text of a file that was built into the program, such as "presets/default.yaml".
std::string_view resource(std::string_view name);

/// The program's version, such as "0.1.0".
std::string_view program_version();

}  // namespace rfiscope
