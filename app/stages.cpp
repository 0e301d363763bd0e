// `rfiscope stages`: lists the stage types and their parameters as text, JSON or Markdown.

#include "app/commands.h"
#include "app/json.h"
#include "config/values.h"
#include "core/text.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

using Type = Parameter::Type;
using Arity = Parameter::Arity;

Json default_of(const Parameter& parameter) {
  if (parameter.allows_auto()) return "auto";
  Json all = Json::array();
  // Numeric words become numbers, as a YAML parser reads them from a saved pipeline.
  for (const std::string& word : parameter.initial.words)
    all.push_back(parse_number(word) ? Json(std::stoi(word)) : Json(word));
  for (const double number : parameter.initial.numbers) {
    if (parameter.type == Type::flag) all.push_back(number != 0);
    if (parameter.type == Type::integer) all.push_back(static_cast<std::int64_t>(number));
    if (parameter.type == Type::number) all.push_back(number);
  }
  return parameter.arity == Arity::one ? all.front() : all;
}

Json to_json(const StageType& kind) {
  constexpr std::array kTypes{"flag",  "integer", "number", "choice",
                              "steps", "axis",    "label",  "band"};
  constexpr std::array kArities{"one", "pair", "list", "per_axis"};
  constexpr std::array kRoles{"transforms",  "finds_rfi", "refines_labels",
                              "injects_rfi", "augments",  "selects"};
  constexpr std::array kScopes{"sample", "image", "baseline", "observation",
                               "baseline_and_observation"};
  Json json{{"name", kind.name},
            {"title", kind.title},
            {"help", kind.help},
            {"parameters", Json::array()}};
  if (kind.apply != nullptr) {
    json["role"] = kRoles.at(static_cast<int>(kind.role));
    json["scope"] = kScopes.at(static_cast<int>(kind.scope(Stage(kind))));
  }
  for (const Parameter& parameter : kind.parameters) {
    Json entry{{"key", parameter.key},
               {"title", parameter.title},
               {"type", kTypes.at(static_cast<int>(parameter.type))},
               {"arity", kArities.at(static_cast<int>(parameter.arity))},
               {"default", default_of(parameter)},
               {"help", parameter.help}};
    if (parameter.numeric()) {
      entry.update({{"min", parameter.range.low}, {"max", parameter.range.high}});
    }
    if (parameter.drawable) entry["drawable"] = true;
    if (!parameter.unit.empty()) entry["unit"] = parameter.unit;
    if (!parameter.choices.empty()) entry["choices"] = parameter.choices;
    for (const StageType* step : parameter.steps) entry["steps"].push_back(to_json(*step));
    json["parameters"].push_back(entry);
  }
  return json;
}

std::string accepted(const Parameter& parameter) {
  return expectation(parameter) + (parameter.unit.empty() ? "" : " (" + parameter.unit + ")");
}

std::string meaning(const Parameter& parameter) {
  if (!parameter.used_when) return parameter.help;
  return fmt::format("{} Used when {} is {}.", parameter.help, parameter.used_when->key,
                     list_of(parameter.used_when->words, "or"));
}

void print_wrapped(const std::string& text, int indent) {
  constexpr std::size_t kWidth = 90;
  std::string line;
  for (const std::string& word : split(text, ' ')) {
    if (!line.empty() && indent + line.size() + word.size() >= kWidth) {
      fmt::print("{:{}}{}\n", "", indent, std::exchange(line, ""));
    }
    line += (line.empty() ? "" : " ") + word;
  }
  fmt::print("{:{}}{}\n", "", indent, line);
}

void print_text(const StageType& kind, const std::string& prefix) {
  fmt::print("{}{}\n", prefix, kind.name);
  print_wrapped(kind.help, 2);
  for (const Parameter& parameter : kind.parameters) {
    fmt::print("  {} = {}\n", parameter.key, text_of(parameter, parameter.initial));
    print_wrapped(fmt::format("{} Takes {}.", meaning(parameter), accepted(parameter)), 6);
  }
  fmt::print("\n");
  for (const Parameter& parameter : kind.parameters) {
    for (const StageType* step : parameter.steps) print_text(*step, kind.name + ".");
  }
}

void print_markdown(const StageType& kind, const char* heading) {
  fmt::print("\n{} {}\n\n{}\n", heading, kind.name, kind.help);
  if (!kind.parameters.empty())
    fmt::print("\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n");
  for (const Parameter& parameter : kind.parameters) {
    fmt::print("| `{}` | `{}` | {} | {} |\n", parameter.key, text_of(parameter, parameter.initial),
               accepted(parameter), meaning(parameter));
  }
  for (const Parameter& parameter : kind.parameters) {
    for (const StageType* step : parameter.steps) print_markdown(*step, "### Step:");
  }
}

}  // namespace

void commands::stages(const Arguments& arguments) {
  if (arguments.json) {
    Json all;
    for (const StageType* kind : all_stages()) all.push_back(to_json(*kind));
    print_json(all);
  } else if (arguments.markdown) {
    fmt::print(
        "# Stages\n\nThis page is the output of `rfiscope stages --markdown`. Every stage and step "
        "also takes `enabled` and `name`; [pipelines.md](pipelines.md) describes the file.\n");
    for (const StageType* kind : all_stages()) print_markdown(*kind, "##");
  } else {
    for (const StageType* kind : all_stages()) print_text(*kind, "");
  }
}

}  // namespace rfiscope
