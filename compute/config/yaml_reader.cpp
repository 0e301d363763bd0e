#include "config/yaml_reader.h"

#include <algorithm>

#include "config/values.h"
#include "core/error.h"
#include "core/text.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

constexpr std::size_t kMostStages = 256;

/// Translates an empty value or `null`, which SAM-RFI's users write for `auto` or `none`.
std::vector<std::string> words_for_null(const Parameter& parameter) {
  if (parameter.allows_auto()) return {"auto"};
  if (std::ranges::count(parameter.choices, "none") > 0) return {"none"};
  return {};
}

using Words = std::vector<std::string>;

std::optional<Words> words_in(const YAML::Node& node, bool ranges);

/// Turns {min: 0, max: 1} or {min: [0, 2], max: [1, 3]} into words such as "0 .. 1".
std::optional<Words> ranges_in(const YAML::Node& map) {
  if (map.size() != 2 || !map["min"] || !map["max"]) return std::nullopt;
  std::optional<Words> lows = words_in(map["min"], false);
  std::optional<Words> highs = words_in(map["max"], false);
  if (!lows || !highs) return std::nullopt;
  if (lows->size() == 1) lows->resize(highs->size(), lows->front());
  if (highs->size() == 1) highs->resize(lows->size(), highs->front());
  if (lows->size() != highs->size()) return std::nullopt;
  for (std::size_t i = 0; i < lows->size(); ++i) {
    (*lows)[i] += fmt::format(" {} {}", kRangeDots, (*highs)[i]);
  }
  return lows;
}

/// Returns nothing if the node is nested in a way that no parameter accepts.
std::optional<Words> words_in(const YAML::Node& node, bool ranges) {
  if (node.IsScalar()) return Words{node.Scalar()};
  if (node.IsMap()) return ranges ? ranges_in(node) : std::nullopt;
  if (!node.IsSequence()) return std::nullopt;
  Words words;
  for (const YAML::Node& element : node) {
    const auto own = element.IsSequence() ? std::nullopt : words_in(element, ranges);
    if (!own || own->size() != 1) return std::nullopt;
    words.push_back(own->front());
  }
  return words;
}

bool is_plain_name(const std::string& name) {
  const auto plain = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  return !name.empty() && std::ranges::all_of(name, plain);
}

}  // namespace

Pipeline YamlReader::pipeline(const YAML::Node& root) const {
  if (!root.IsMap()) fail(root.Mark(), "expected a pipeline, with version, seed and stages.");
  require_unique_keys(root);
  // The version is checked first, since a newer file's unknown keys would give confusing errors.
  for (const auto& entry : root) {
    if (entry.first.Scalar() != "version") continue;
    const YAML::Node version = entry.second;
    const std::int64_t number = parse_whole(version.Scalar(), INT32_MAX).value_or(0);
    if (number > kPipelineVersion) {
      fail(entry.first.Mark(),
           fmt::format("version {} needs a newer rfiscope; this one reads up to {}.", number,
                       kPipelineVersion));
    }
    if (number == 0) {
      fail(entry.first.Mark(),
           fmt::format("version is '{}'; expected {}.", version.Scalar(), kPipelineVersion));
    }
  }

  Pipeline pipeline;
  const std::vector<std::string> keys{"version", "seed", "stages"};
  for (const auto& entry : root) {
    const std::string& key = entry.first.Scalar();
    if (key == "seed") pipeline.seed = seed(entry.first, entry.second);
    if (key == "stages") pipeline.stages = stages(entry.first, entry.second, all_stages());
    if (std::ranges::count(keys, key) == 0) {
      fail(entry.first.Mark(), fmt::format("unknown key '{}'; {}", key, suggest(key, keys)));
    }
  }
  if (!root["stages"])
    fail(YAML::Mark::null_mark(), "it has no stages; for none, write stages: [].");
  return pipeline;
}

std::uint32_t YamlReader::seed(const YAML::Node& key, const YAML::Node& value) const {
  const Parameter parameter{
      .type = Parameter::Type::integer, .initial = to_value(0.0), .range = {0, UINT32_MAX}};
  return static_cast<std::uint32_t>(value_of(parameter, "seed", key, value).numbers.front());
}

std::vector<Stage> YamlReader::stages(const YAML::Node& key, const YAML::Node& list,
                                      std::span<const StageType* const> kinds) const {
  if (!list.IsSequence() && !list.IsNull()) {
    fail(key.Mark(), fmt::format("{} must be a list; start each entry with '- '.", key.Scalar()));
  }
  if (list.size() > kMostStages) {
    fail(key.Mark(), fmt::format("{} has {} entries; expected {} at most.", key.Scalar(),
                                 list.size(), kMostStages));
  }
  std::vector<Stage> stages;
  for (const YAML::Node& entry : list) stages.push_back(stage(entry, kinds));
  return stages;
}

Stage YamlReader::stage(const YAML::Node& entry, std::span<const StageType* const> kinds) const {
  std::vector<std::string> names;
  for (const StageType* kind : kinds) names.push_back(kind->name);
  const char* noun = kinds.front()->apply != nullptr ? "stage" : "step";
  const bool keyed = entry.IsMap() && entry.size() > 0;
  if (!keyed && !entry.IsScalar()) {
    fail(entry.Mark(), fmt::format("expected a {}: {}.", noun, list_of(names, "or")));
  }
  const std::string name = keyed ? entry.begin()->first.Scalar() : entry.Scalar();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    for (const StageType* kind : kinds) {
      for (const Parameter& parameter : kind->parameters) {
        if (std::ranges::count(parameter.steps, name, &StageType::name) == 0) continue;
        fail(entry.Mark(),
             fmt::format("{0} is a step of {1}; write {1}: {{steps: [{0}: {{...}}]}}.", name,
                         kind->name));
      }
    }
    fail(entry.Mark(), fmt::format("unknown {} '{}'; {}", noun, name, suggest(name, names)));
  }
  Stage stage(*kinds[found - names.begin()]);
  if (!keyed) return stage;

  if (entry.size() > 1) {
    const YAML::Node extra = std::next(entry.begin())->first;
    fail(extra.Mark(),
         fmt::format("'{}' stands beside {}; indent it further, or start a new {} with '- '.",
                     extra.Scalar(), name, noun));
  }
  const YAML::Node keys = entry.begin()->second;
  if (keys.IsNull()) return stage;
  if (!keys.IsMap())
    fail(keys.Mark(),
         fmt::format("{} takes keys, as in {{key: value}}, with a space after each colon.", name));
  require_unique_keys(keys);
  for (const auto& setting : keys) assign(stage, setting.first, setting.second);
  return stage;
}

void YamlReader::assign(Stage& stage, const YAML::Node& key, const YAML::Node& value) const {
  const StageType& kind = *stage.type;
  const std::string path = prefix_ + kind.name + "." + key.Scalar();
  if (key.Scalar() == "enabled") {
    stage.enabled = value_of({.type = Parameter::Type::flag}, path, key, value).numbers.at(0) != 0;
    return;
  }
  if (key.Scalar() == "name") {
    if (!is_plain_name(value.Scalar())) {
      fail(key.Mark(), fmt::format("{} is '{}'; expected letters, digits, _ and - only.", path,
                                   value.Scalar()));
    }
    require_utf8(value.Scalar(), key.Mark());
    stage.name = value.Scalar();
    return;
  }

  const auto parameter = std::ranges::find(kind.parameters, key.Scalar(), &Parameter::key);
  if (parameter == kind.parameters.end()) {
    std::vector<std::string> keys(kind.parameters.size());
    std::ranges::transform(kind.parameters, keys.begin(), &Parameter::key);
    keys.insert(keys.end(), {"enabled", "name"});
    fail(key.Mark(), fmt::format("{} has no key '{}'; {}", kind.name, key.Scalar(),
                                 suggest(key.Scalar(), keys)));
  }
  stage[parameter->key] = value_of(*parameter, path, key, value);
}

Value YamlReader::value_of(const Parameter& parameter, const std::string& path,
                           const YAML::Node& key, const YAML::Node& value) const {
  if (parameter.type == Parameter::Type::steps) {
    YamlReader within = *this;
    within.prefix_ = path.substr(0, path.rfind('.') + 1);
    return {.steps = within.stages(key, value, parameter.steps)};
  }
  const auto words =
      value.IsNull() ? words_for_null(parameter) : words_in(value, parameter.drawable);
  if (!words) fail(key.Mark(), fmt::format("{} must be {}.", path, expectation(parameter)));
  if (value.IsScalar() && parameter.arity != Parameter::Arity::one &&
      value.Scalar().find(',') != std::string::npos) {
    fail(key.Mark(),
         fmt::format("{} is '{}'; write a list in brackets, and a decimal with a point.", path,
                     value.Scalar()));
  }
  for (const std::string& word : *words) require_utf8(word, key.Mark());
  try {
    return parse_value(parameter, *words);
  } catch (const Error& problem) {
    fail(key.Mark(), path + " " + problem.what());
  }
}

}  // namespace rfiscope
