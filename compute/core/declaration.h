#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/pipeline.h"

namespace rfiscope {

class Flow;

/// One key of a stage. Parsing, checking, the window's controls and the manual derive from it.
struct Parameter {
  enum class Type : std::uint8_t {
    flag,
    integer,
    number,
    choice,
    steps,
    axis,  ///< An index or a label.
    label,
  };
  enum class Arity : std::uint8_t {
    one,
    pair,  ///< One value for each of `parts`; a single value serves for both.
    list,
    per_axis,  ///< One value for all the axes, two for the last two, or three for a cube's.
  };
  enum class Slider : std::uint8_t {
    linear,
    logarithmic,
    across_image,  ///< From minus to plus the length of the image's axis.
    within_image,  ///< From its first sample to its last.
  };

  /// The parameter matters only while `key` holds one of `words`.
  struct Condition {
    std::string key;
    std::vector<std::string> words;
  };

  std::string key;
  Type type = Type::number;
  Arity arity = Arity::one;
  Value initial;  ///< For numbers, an empty one means that `auto` is allowed, and is the default.
  std::string help;
  Range range;
  std::optional<Range> usual;  ///< What the slider spans, where that is less than `range`.
  Slider slider = Slider::linear;
  std::string unit;
  std::vector<std::string> choices;
  std::vector<std::string> parts;
  std::vector<const Declaration*> steps;
  std::optional<Condition> used_when;
  bool drawable = false;   ///< Whether a number may be {min, max}.
  double neutral = 0;      ///< For the slices of a cube, if only two axes are given a value.
  bool for_cubes = false;  ///< Whether 2-D images leave nothing to choose.
  bool is_plane = false;   ///< Whether a list must name exactly two axes.

  bool numeric() const { return type == Type::integer || type == Type::number; }
  bool allows_auto() const { return numeric() && initial.numbers.empty(); }
  /// A list of this parameter names members of a small set, each at most once.
  bool is_subset() const { return arity == Arity::list && type != Type::number; }
  bool holds_words() const {
    return type == Type::choice || type == Type::axis || type == Type::label;
  }
  bool has_parts() const { return arity == Arity::pair || arity == Arity::per_axis; }
};

inline constexpr std::size_t kLongestList = 8;

/// A kind of stage, or of step within a stage.
struct Declaration {
  std::string name;
  std::string help;
  std::vector<Parameter> parameters;
  /// Does a stage's work, or throws an Error that says why it cannot. Steps have none.
  void (*apply)(const Stage&, Flow&) = nullptr;
  bool takes_cubes = false;
  bool labels = false;  ///< Whether labelling is what it is for.
};

}  // namespace rfiscope
