// Parses the YAML that users type, and reports its faults with the file's name and the line.

#pragma once

#include <yaml-cpp/yaml.h>

#include <set>
#include <string>

#include "storage/yaml_tree.h"

namespace rfiscope {

class YamlSource {
 public:
  /// `name` starts each message: a file's name, or the `--set` that gave the text.
  YamlSource(std::string name, bool counts_lines)
      : name_(std::move(name)), counts_lines_(counts_lines) {}

  /// Aliases stay shared references, so code that walks the result must limit how far it goes.
  YAML::Node parse(const std::string& text) const;
  /// The same for a long text. Returns the document within `tree`, unless it is empty.
  std::optional<YamlTree::Node> parse(std::istream& text, YamlTree& tree) const;
  /// Rejects text that is not UTF-8, because saving it again would change its bytes.
  void require_utf8(const std::string& text, const YAML::Mark& place) const;
  void require_unique_keys(const YAML::Node& map) const;
  /// Checks one key of a map, and adds it to those that were `seen`.
  void require_new_key(const std::string& key, const YAML::Mark& place,
                       std::set<std::string>& seen) const;
  [[noreturn]] void fail(const YAML::Mark& place, const std::string& clause) const;

 private:
  std::string name_;
  bool counts_lines_;
};

}  // namespace rfiscope
