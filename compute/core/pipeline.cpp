#include "core/pipeline.h"

#include <algorithm>
#include <stdexcept>

#include "core/stage_type.h"

namespace rfiscope {

bool Value::operator==(const Value&) const = default;

Value to_value(double number) {
  return {.numbers = {number}};
}

Value to_value(const char* word) {
  return {.words = {word}};
}

Stage fresh_stage(const StageType& kind, std::span<const Stage> others) {
  Stage fresh(kind);
  for (const Parameter& parameter : kind.parameters) {
    if (parameter.recommended) fresh[parameter.key] = *parameter.recommended;
  }
  for (int copy = 2; std::ranges::count(others, fresh.name, &Stage::name) > 0; ++copy) {
    fresh.name = kind.name + "_" + std::to_string(copy);
  }
  return fresh;
}

Random keyed_by_name(Random random, std::span<const Stage> stages, int index) {
  const std::string& name = stages[index].name;
  return random.keyed(name).keyed(std::ranges::count(stages.first(index), name, &Stage::name));
}

Stage::Stage(const StageType& kind) : type(&kind), name(kind.name) {
  for (const Parameter& parameter : kind.parameters) values.push_back(parameter.initial);
}

const Value& Stage::operator[](std::string_view key) const {
  return values[index_of(key)];
}

Value& Stage::operator[](std::string_view key) {
  return values[index_of(key)];
}

bool Stage::is(std::string_view type_name) const {
  return type->name == type_name;
}

bool Stage::uses(const Parameter& parameter) const {
  if (!parameter.used_when) return true;
  const auto& held = (*this)[parameter.used_when->key].words;
  return std::ranges::find_first_of(held, parameter.used_when->words) != held.end();
}

std::size_t Stage::index_of(std::string_view key) const {
  const auto& parameters = type->parameters;
  const auto found = std::ranges::find(parameters, key, &Parameter::key);
  if (found == parameters.end())
    throw std::logic_error(type->name + " declares no parameter '" + std::string(key) + "'.");
  return found - parameters.begin();
}

int Stage::choice_index(std::string_view key, std::size_t position) const {
  const auto& choices = type->parameters[index_of(key)].choices;
  const auto found = std::ranges::find(choices, (*this)[key].words.at(position));
  return static_cast<int>(found - choices.begin());
}

}  // namespace rfiscope
