#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "core/pipeline.h"

namespace rfiscope {

const std::vector<std::string>& preset_names();

/// `source` names the text in messages. Of a config of SAM-RFI's, there may be things to note.
Pipeline parse_pipeline(const std::string& yaml, const std::string& source,
                        std::vector<std::string>* notes = nullptr);

/// Takes a preset's name, a file's or a dataset's. "./default" means a file of that name.
Pipeline load_pipeline(const std::string& preset_or_path,
                       std::vector<std::string>* notes = nullptr);

/// States every key, so that the file's meaning does not rest on defaults.
std::string to_yaml(const Pipeline& pipeline);

/// Whether a file can be read, and has a processing section in place of stages.
bool is_config(const Path& path);

/// Into the processing section of a config of SAM-RFI's, which is made if need be. Returns what
/// that cannot express.
std::vector<std::string> save_processing(const Pipeline& pipeline, const Path& path,
                                         Existing existing);

void save_pipeline(const Pipeline& pipeline, const Path& path, Existing existing);

}  // namespace rfiscope
