// Parses the command line, and describes it for the man page and bash completion.

#pragma once

#include <optional>

#include "core/pipeline.h"
#include "engine/device.h"
#include "engine/memory_plan.h"
#include "formats/simulator/simulator.h"
#include "network/network.h"
#include "preview/frame.h"
#include "workflows/export_plan.h"

namespace rfiscope {

enum class Command : std::uint8_t {
  window,
  info,
  export_dataset,
  render,
  fit,
  flag,
  merge,
  pipeline,
  simulate,
  stages,
  train
};

struct Arguments {
  Command command = Command::window;
  Input input;

  std::optional<std::string> pipeline;
  std::vector<std::string> settings;
  Device device = Device::automatic;
  Path output;
  IfExists existing = IfExists::keep;
  std::optional<Path> edits;
  Recipe recipe;
  int gpu = 0;
  bool resume = false;
  bool inference = false;
  bool link = false;
  bool from_job_array = false;  ///< Whether the shard is a task of a Slurm job array.
  bool processing = false;
  std::optional<PredictionFiles> predictions;
  std::optional<Path> model;
  std::optional<double> threshold;  ///< For `predictions` or the `model`.
  std::string python;
  bool quick = false;
  bool as_is = false;
  std::optional<TrainingEffort::Size> size;
  std::optional<int> steps;
  std::optional<int> seeds;
  std::uint32_t training_seed = 0;
  std::vector<std::string> compared;
  bool keep_ranges = false;
  bool in_place = false;
  bool restore = false;
  std::vector<Path> apply;
  bool score = false;
  bool json = false;
  bool markdown = false;
  bool flags = false;
  bool system = false;
  Shape picture{900, 1400};
  Page page = Page::channels;
  Display display;
  Viewport viewport;
  GalleryPage gallery_page;
  Inspection inspection;
  std::optional<int> pane;
  std::optional<std::string> pinned;
  std::optional<std::string> until;
  std::optional<Point> focus;
  std::optional<int> waterfall;
  std::optional<Path> bands;
  double noise_limit = kUsualNoiseLimit;
  Simulation simulation;
  std::optional<Path> truth;

  /// Returns the preset or file given with --pipeline, or else the command's default preset.
  std::string pipeline_name() const;
  /// Loads the pipeline, applies --set and --inference, and prints the loader's warnings.
  /// Without --pipeline, it starts from a model's own if there is one.
  Pipeline load_pipeline(const std::optional<Pipeline>& of_model = {}) const;
  /// Throws an Error if the output would overwrite an input. With `is_pipeline` the output is a
  /// pipeline, and may replace the file that it was loaded from.
  void require_distinct_output(bool is_pipeline = false) const;
};

/// What `--help` says of a command.
struct CommandHelp {
  struct Option {
    std::vector<std::string> names;  ///< Such as "-o" and "--output"; none for the files.
    std::string form;                ///< The value's placeholder, such as "N"; empty for a flag.
    std::string help;
  };

  std::string name;  ///< Empty for the window.
  std::string help;
  std::vector<Option> options;
};

std::vector<CommandHelp> describe_commands();

/// Returns nothing after printing --help or --version. Throws a UsageError.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace rfiscope
