#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "core/pipeline.h"

namespace rfiscope {

const std::vector<std::string>& preset_names();

/// `source` names the text in messages.
Pipeline parse_pipeline(const std::string& yaml, const std::string& source);

/// Takes a preset's name or a file's. "./default" means a file of that name.
Pipeline load_pipeline(const std::string& preset_or_path);

/// States every key, so that the file's meaning does not rest on defaults.
std::string to_yaml(const Pipeline& pipeline);

void save_pipeline(const Pipeline& pipeline, const Path& path, Existing existing);

}  // namespace rfiscope
