// Trains the built-in U-Net through one pipeline or several, and scores each on held-out data.

#pragma once

#include "analysis/seed_scatter.h"
#include "workflows/flagging.h"
#include "workflows/split.h"

namespace rfiscope {

struct NamedPipeline {
  std::string name;
  Pipeline pipeline;
};

struct TrainOptions {
  static constexpr int kComparisonSeeds = 3;

  TrainingEffort effort;
  std::uint32_t seed = 0;  ///< Of each pipeline's first network. The others' count up from it.
  int seeds = 1;
  Splitting splitting{{{"train", 0.8}, {"test", 0.2}}};
  Memory memory;
  Edits edits;
};

/// One point of a training curve.
struct Loss {
  int pipeline = 0;
  int run = 0;  ///< Counts the pipeline's seeds from 0.
  int step = 0;
  double value = 0;
};

/// A source of the labels that a network learns from, and is scored against.
enum class LabelSource : std::uint8_t { simulated, flags, label_files, injected, flagger, painted };
inline constexpr std::array kLabelSources{"simulated", "flags",   "label_files",
                                          "injected",  "flagger", "painted"};

struct TrainReport {
  struct Run {
    Network network;
    FlagReport held_out;
  };
  struct Result {
    std::string name;
    std::vector<Run> runs;  ///< One for each seed.

    SeedScatter f1() const;
    /// "default: F1 0.871 ± 0.004 over 3 seeds".
    std::string in_words() const;
  };

  std::vector<Result> results;  ///< One for each pipeline.
  std::vector<LabelSource> truth;
  std::string held_out;  ///< "20 waterfalls of held-out times".
  std::vector<std::string> warnings;

  /// The pipeline with the highest mean F1.
  const Result& best() const;
  /// "The truth is simulated RFI and painted labels."
  std::string truth_in_words() const;
  /// Says of each pipeline after the first whether it differs from that by more than the scatter.
  std::vector<std::string> verdicts() const;
};

/// All the pipelines get the labels, the injected RFI and the seed of the first.
TrainReport train_networks(Observation& observation, std::vector<NamedPipeline> pipelines,
                           const Network::Host& host, Backend& backend, const TrainOptions& options,
                           const std::function<void(const Loss&)>& report_loss,
                           const Progress& progress);

}  // namespace rfiscope
