// The versions of the libraries that read users' files.

#pragma once

#include <string>
#include <utility>
#include <vector>

namespace rfiscope {

/// Returns each library's name with the version that is loaded, which may differ from the build's.
std::vector<std::pair<std::string, std::string>> library_versions();

}  // namespace rfiscope
