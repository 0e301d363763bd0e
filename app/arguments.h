#pragma once

#include <optional>

#include "core/pipeline.h"
#include "engine/device.h"
#include "engine/memory.h"
#include "io/simulator/simulator.h"
#include "preview/pyramid.h"

namespace rfiscope {

enum class Command : std::uint8_t { window, info, export_dataset, render, flag, simulate, stages };

/// All that a command line can say.
struct Arguments {
  Command command = Command::window;
  Input input;

  std::optional<std::string> pipeline;
  std::vector<std::string> settings;
  Device device = Device::automatic;
  Path output;
  Existing existing = Existing::keep;
  std::optional<Path> edits;
  bool in_place = false;
  bool restore = false;
  bool score = false;
  bool json = false;
  bool markdown = false;
  bool flags = false;
  Shape picture{900, 1400};
  std::optional<Shrinking> shrinking;
  Simulation simulation;
  std::optional<Path> truth;

  /// The pipeline, with the settings applied.
  Pipeline load_pipeline() const;
  /// Throws an Error if the output would destroy the pipeline's file or the edits.
  void require_distinct_output() const;
};

/// None if it has printed the help or the version. Throws a UsageError.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace rfiscope
