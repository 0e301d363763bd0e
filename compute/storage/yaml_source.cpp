#include "storage/yaml_source.h"

#include <yaml-cpp/depthguard.h>

#include <set>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

}  // namespace

void YamlSource::fail(const YAML::Mark& place, const std::string& clause) const {
  if (!counts_lines_ || place.is_null()) throw Error("{}: {}", name_, clause);
  throw Error("{}, line {}: {}", name_, place.line + 1, clause);
}

std::optional<YamlTree::Node> YamlSource::parse(std::istream& text, YamlTree& tree) const {
  try {
    for (YAML::Parser parser(text); parser.HandleNextDocument(tree);) continue;
  } catch (const YAML::DeepRecursion& problem) {
    fail(problem.mark, "it is nested too deeply.");
  } catch (const YAML::Exception& problem) {
    fail(problem.mark, fmt::format("this is not valid YAML ({}); look here and above for a tab, an "
                                   "open bracket, or a key without a colon and a space.",
                                   printable(problem.msg)));
  }
  std::optional<YamlTree::Node> root;
  for (const YamlTree::Node& document : tree.documents()) {
    if (document.kind() == YamlTree::Kind::null) continue;
    if (root) {
      fail(document.mark(),
           "a second YAML document starts here; remove the '---', or correct the indentation.");
    }
    root = document;
  }
  return root;
}

YAML::Node YamlSource::parse(const std::string& text) const {
  // The tree finds the faults, at some of which `LoadAll` would hang.
  std::istringstream stream(text);
  YamlTree tree;
  parse(stream, tree);
  for (const YAML::Node& document : YAML::LoadAll(text)) {
    if (!document.IsNull()) return document;
  }
  return {};
}

void YamlSource::require_utf8(const std::string& text, const YAML::Mark& place) const {
  if (as_utf8(text) != text) fail(place, "this is not UTF-8 text; save the file as that.");
}

void YamlSource::require_new_key(const std::string& key, const YAML::Mark& place,
                                 std::set<std::string>& seen) const {
  // PyYAML would expand this merge key and yaml-cpp does not, so the two would disagree.
  if (key == "<<") fail(place, "'<<' is not followed; write out the keys that it stands for.");
  // Text pasted from a web page may be indented like this, which puts the key in the wrong map.
  if (key.starts_with(kNoBreakSpace))
    fail(place, "it is indented with a no-break space; use plain ones.");
  if (!seen.insert(key).second) fail(place, fmt::format("'{}' is given twice.", key));
}

void YamlSource::require_unique_keys(const YAML::Node& map) const {
  std::set<std::string> seen;
  for (const auto& entry : map) require_new_key(entry.first.Scalar(), entry.first.Mark(), seen);
}

}  // namespace rfiscope
