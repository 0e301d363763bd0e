// One pass over a whole observation, which gathers the Overview page's maps and label statistics.

#pragma once

#include <algorithm>

#include "analysis/label_sources.h"
#include "analysis/occupancy.h"
#include "engine/first_pass.h"
#include "observation/edits.h"
#include "primitives/level.h"

namespace rfiscope {

/// Sums over the valid samples that fall in one cell of a map.
struct Cell {
  double amplitudes = 0;
  double residuals = 0;  ///< Their Levels.
  std::uint32_t amplitude_count = 0;
  std::uint32_t residual_count = 0;
  std::uint32_t labelled = 0;
  std::uint32_t samples = 0;
};

/// Rows are channels. `bin` is the samples per cell, which exceeds 1 x 1 for a large observation.
struct Map {
  Shape bin{1, 1};
  Shape shape;
  std::vector<Cell> cells;
};

/// The sums over one polarisation of one baseline.
struct BaselineSums {
  int group = 0;  ///< An index into the observation's groups.
  Baseline baseline;
  Occupancy occupancy;
  double noises = 0;  ///< The sum of the tiles' noises.
  int tiles = 0;

  /// The deviation of one part of a sample; NaN if no neighbouring samples are valid.
  double noise() const { return noises / tiles; }
};

/// The sums over one spectral window. Labels are counted on all baselines; amplitudes and residuals
/// only on the cross-correlations, if there are any.
struct WindowSurvey {
  struct Pol {
    Map by_time;
    Map by_baseline;
    bool powers = false;  ///< Whether the samples are real, not complex.
  };

  WaterfallGroup whole;     ///< Spans the times of all the baselines.
  std::vector<int> groups;  ///< The observation's group for each column of `by_baseline`.
  std::vector<std::string> names;
  std::vector<Pol> pols;
  std::vector<Occupancy> channels;
  int channel_width = 1;  ///< How many channels share an entry of `channels`.
  std::map<int, Occupancy> antennas;
  AntennaNames antenna_names;
  /// For each polarisation, all the baselines, autocorrelations included.
  std::vector<std::vector<BaselineSums>> baselines;

  bool has_labels() const {
    return std::ranges::any_of(channels,
                               [](const Occupancy& channel) { return channel.labelled > 0; });
  }
};

struct Survey {
  std::vector<std::shared_ptr<const WindowSurvey>> windows;
  std::vector<int> window_of_group;
  std::vector<Occupancy> groups;  ///< Counts only the labels that the pipeline starts with.
  LabelSources sources;
  bool complete = false;
};

/// What a survey needs to compute the residuals and the flaggers' labels.
struct SurveyEngine {
  Backend& backend;
  Pipeline pipeline;
  FirstPassCache& first_passes;
};

/// Returns the stages that label the file's own samples, which is all of a pipeline that a survey
/// runs.
Pipeline surveyed_stages(Pipeline pipeline);

/// Returns the `surveyed_stages` up to the first that moves samples or drops images. There are none
/// if the pipeline cannot run, which the preview reports.
Pipeline flaggers_in_place(const Pipeline& pipeline, const WaterfallGroup& group, Shape largest);

/// Returns the masks of all the images after `flaggers_in_place`, in the back end's memory.
Buffer<MaskBits> masks_after(const Pipeline& flaggers, const PipelineBatch& start);

/// Reads the observation once within `memory` bytes, and passes interim results to `report`.
/// Without an engine it is much quicker, and has neither residuals nor the flaggers' labels.
Survey survey_observation(Observation& observation, const Edits& edits, std::int64_t memory,
                          const SurveyEngine* engine, const Progress& progress,
                          const std::function<void(Survey)>& report = {});

}  // namespace rfiscope
