#pragma once

#include <yaml-cpp/yaml.h>

#include <span>
#include <string>

#include "core/declaration.h"

namespace rfiscope {

inline constexpr int kPipelineVersion = 1;

/// Turns YAML into stages, refusing all that it does not understand.
class YamlReader {
 public:
  /// `source` starts each message: a file's name, or the `--set` that gave the text.
  YamlReader(std::string source, bool counts_lines)
      : source_(std::move(source)), counts_lines_(counts_lines) {}

  YAML::Node parse(const std::string& text) const;
  Pipeline pipeline(const YAML::Node& root) const;
  std::uint32_t seed(const YAML::Node& key, const YAML::Node& value) const;
  /// Sets one key of a stage or step, `enabled` and `name` included.
  void assign(Stage& stage, const YAML::Node& key, const YAML::Node& value) const;

  void require_unique_keys(const YAML::Node& map) const;
  [[noreturn]] void fail(const YAML::Mark& place, const std::string& clause) const;

 private:
  std::vector<Stage> stages(const YAML::Node& key, const YAML::Node& list,
                            std::span<const Declaration* const> kinds) const;
  Stage stage(const YAML::Node& entry, std::span<const Declaration* const> kinds) const;
  Value value_of(const Parameter& parameter, const std::string& path, const YAML::Node& key,
                 const YAML::Node& value) const;

  std::string source_;
  bool counts_lines_;
  std::string prefix_;  ///< Such as "deform.", while a stage's steps are read.
};

}  // namespace rfiscope
