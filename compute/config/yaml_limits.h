#pragma once

#include <string>

namespace rfiscope {

/// Throws a YAML::Exception for text that is no YAML, and a YAML::RepresentationException, whose
/// message is a clause, for what would take time or memory out of all proportion to its length,
/// or would change when it is saved.
void require_modest_yaml(const std::string& text);

}  // namespace rfiscope
