// A pipeline as plain data: its stages and the values of their parameters.

#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/random.h"

namespace rfiscope {

struct StageType;
struct Parameter;
struct Stage;

/// A parameter's value. The parameter's type says which member is used; a flag is 0 or 1.
struct Value {
  std::vector<double> numbers;
  std::vector<std::string> words;
  std::vector<Stage> steps;
  /// If not empty, each value is drawn at random between `numbers[i]` and `maxima[i]`.
  std::vector<double> maxima;

  bool operator==(const Value&) const;
};

Value to_value(double number);
Value to_value(const char* word);

/// A stage, or a step within one, with a value for each parameter of its StageType.
struct Stage {
  const StageType* type = nullptr;
  std::string name;
  bool enabled = true;
  std::vector<Value> values;
  /// The result of the stage's first pass, which the engine sets. It is never saved.
  std::shared_ptr<const std::any> first_pass_output;

  Stage() = default;
  explicit Stage(const StageType& kind);

  const Value& operator[](std::string_view key) const;
  Value& operator[](std::string_view key);

  double number(std::string_view key) const { return (*this)[key].numbers.at(0); }
  bool flag(std::string_view key) const { return number(key) != 0; }
  const std::string& word(std::string_view key) const { return (*this)[key].words.at(0); }

  /// Returns the chosen word as an `Enum`, whose members must be in the order of the choices.
  template <class Enum>
  Enum choice(std::string_view key, std::size_t position = 0) const {
    return static_cast<Enum>(choice_index(key, position));
  }

  /// `Result` must be the very type that `first_pass` returns. A dry run gets `Result{}`.
  template <class Result>
  const Result& first_pass_result() const {
    static const Result none{};
    return first_pass_output ? std::any_cast<const Result&>(*first_pass_output) : none;
  }

  /// Tests the type before its keys are accessed. To ask what a stage is for, use `type->role`.
  bool is(std::string_view type_name) const;

  /// Whether the parameter has any effect, given the other values.
  bool uses(const Parameter& parameter) const;

  bool operator==(const Stage&) const = default;

 private:
  std::size_t index_of(std::string_view key) const;
  int choice_index(std::string_view key, std::size_t position) const;
};

/// Returns a stage with the recommended values, and a name that none of `others` has.
Stage fresh_stage(const StageType& kind, std::span<const Stage> others);

/// Returns a generator for `stages[index]`. Adding or moving other stages does not change it.
Random keyed_by_name(Random random, std::span<const Stage> stages, int index);

/// Serves as the config file's contents, as an undo entry, and as a dataset's provenance.
struct Pipeline {
  std::uint32_t seed = 0;
  std::vector<Stage> stages;
  /// Whether flaggers must also tell what they would find without the earlier labels, which are the
  /// truth of a score. It changes no label, and is never saved.
  bool scored = false;

  bool operator==(const Pipeline&) const = default;
};

}  // namespace rfiscope
