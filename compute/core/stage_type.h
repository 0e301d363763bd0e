// How a kind of stage declares its parameters, its role and its work to the rest of the program.

#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/pipeline.h"
#include "core/tile.h"

namespace rfiscope {

class PipelineBatch;

/// One key of a stage. Parsing, validation, the GUI's controls and the manual derive from it.
struct Parameter {
  enum class Type : std::uint8_t {
    flag,
    integer,
    number,
    choice,
    steps,
    axis,  ///< An axis, by its index or its label.
    label,
    band,  ///< A range of frequencies, or a transmitter's name.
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
    across_image,  ///< Spans minus to plus the length of the image's axis.
    within_image,  ///< Spans the first to the last sample of that axis.
  };

  /// The parameter matters only while `key` holds one of `words`.
  struct Condition {
    std::string key;
    std::vector<std::string> words;
  };

  std::string key;    ///< The name in YAML and in `--set`.
  std::string title;  ///< The name in the GUI.
  Type type = Type::number;
  Arity arity = Arity::one;
  Value initial;  ///< The default. For a number, empty means `auto`, which is then allowed.
  /// The value for a stage that is newly added in the window, where that differs from `initial`,
  /// which must stay as it is for existing pipeline files.
  std::optional<Value> recommended;
  std::string help;
  Range range;                 ///< Required for numbers.
  std::optional<Range> usual;  ///< The slider's range, if narrower than `range`.
  Slider slider = Slider::linear;
  std::string unit;
  std::vector<std::string> choices;
  std::vector<std::string> parts;
  std::vector<const StageType*> steps;
  std::optional<Condition> used_when;
  bool drawable = false;        ///< Whether a number may be drawn at random from {min, max}.
  double neutral = 0;           ///< A cube's slice axis gets this if only two values are given.
  bool for_cubes = false;       ///< Whether the parameter matters only for cubes.
  bool for_first_pass = false;  ///< Whether the stage's first pass reads it.
  bool is_plane = false;        ///< Whether a list must name exactly two axes.
  bool rare = false;            ///< Whether the GUI tucks it away under "More".
  /// What the GUI calls each of the `choices`, or each whole number in `range`, if not by itself.
  std::vector<std::string> choice_titles;

  bool numeric() const { return type == Type::integer || type == Type::number; }
  bool allows_auto() const { return numeric() && initial.numbers.empty(); }
  /// Whether the value is a list of distinct members of a small set.
  bool is_subset() const {
    return arity == Arity::list && type != Type::number && type != Type::band;
  }
  bool holds_words() const {
    return type == Type::choice || type == Type::axis || type == Type::label || type == Type::band;
  }
  /// Whether the value is a list of the user's own words, which may be empty.
  bool is_free_text() const { return type == Type::label || type == Type::band; }
  bool has_parts() const { return arity == Arity::pair || arity == Arity::per_axis; }
};

inline constexpr std::size_t kLongestList = 8;

/// What a stage is for. It decides where the stage runs: see stages/roles.h.
enum class Role : std::uint8_t {
  transforms,      ///< Prepares the images that a network sees, in training and in inference.
  finds_rfi,       ///< A flagger, which labels samples by their amplitudes.
  refines_labels,  ///< Changes the labels that earlier stages or the file gave.
  injects_rfi,     ///< Adds simulated RFI, and labels it.
  augments,        ///< Makes variations of an image, for training only.
  selects,         ///< Drops images, for training only.
};

/// The heading under which the GUI lists a stage. See `topic_of`.
enum class Topic : std::uint8_t { labels, preparation, resampling, images, training };

/// How much data one sample of a stage's result depends on.
enum class Scope : std::uint8_t {
  sample,
  image,
  baseline,     ///< The engine keeps a baseline's polarisations in one batch up to this stage.
  observation,  ///< The engine runs the stage's `first_pass` beforehand.
  baseline_and_observation,
};

/// The `scope` function for a stage whose scope does not depend on its parameters.
template <Scope kScope>
Scope always(const Stage& /*stage*/) {
  return kScope;
}

/// The `reach` function for a stage that needs no margin.
inline Reach any_tile(const Stage& /*stage*/, const PipelineBatch& /*batch*/) {
  return {};
}

/// The `reach` function for a stage that estimates a sky or a noise from the data around a sample.
inline Reach judges_tile(const Stage& /*stage*/, const PipelineBatch& /*batch*/) {
  return {.judges_tile = true};
}

using BatchVisitor = std::function<void(PipelineBatch&)>;
/// Reads the whole observation, and hands the visitor each batch as it would enter the stage.
using StageInputs = std::function<void(const BatchVisitor&)>;

/// A first pass may keep results of this many times the back end's `batch_bytes`.
inline constexpr int kFirstPassBatches = 4;

/// Describes a kind of stage, or a kind of step within a stage.
struct StageType {
  std::string name;   ///< The name in YAML and in `--set`.
  std::string title;  ///< The name in the GUI.
  std::string help;
  Role role = Role::transforms;
  Scope (*scope)(const Stage&) = always<Scope::image>;
  /// What it needs of a large waterfall's tiles. Without it, the stage takes only whole images,
  /// unless its scope is a sample.
  Reach (*reach)(const Stage&, const PipelineBatch&) = nullptr;
  std::vector<Parameter> parameters;

  /// Measures the observation for a stage of scope `observation`, in as many passes as it needs.
  /// `apply` gets the result, which should be small, from `Stage::first_pass_result`. The pass sees
  /// no painted labels, and only the keys that are `for_first_pass`, so that neither repeats it.
  std::any (*first_pass)(const Stage&, const StageInputs&) = nullptr;
  /// Whether a bounded sample of each window's baselines is enough for the first pass.
  bool samples_baselines = false;
  /// Does the stage's work, or throws an Error that says why it cannot. Null for a step.
  void (*apply)(const Stage&, PipelineBatch&) = nullptr;

  /// Whether the output values depend on labels, so that inference must keep earlier flaggers.
  bool (*reads_labels)(const Stage&) = nullptr;
  /// Whether the stage uses the files' weights, which are otherwise not read.
  bool (*reads_weights)(const Stage&) = nullptr;
  /// Whether the stage takes Fourier transforms, for which a GPU needs cuFFT.
  bool (*takes_ffts)(const Stage&) = nullptr;
  /// Returns a warning, or nothing, about the stages that follow this one.
  std::optional<std::string> (*check_later_stages)(const Stage&, std::span<const Stage>) = nullptr;
  bool takes_cubes = false;
  /// Whether the stage is meant to change nothing on good data, so that needs no warning.
  bool is_safeguard = false;
  /// Matters only for the role `transforms`, since each other role implies its topic.
  Topic topic = Topic::preparation;

  bool changes_labels() const {
    return role == Role::finds_rfi || role == Role::refines_labels || role == Role::injects_rfi;
  }
};

}  // namespace rfiscope
