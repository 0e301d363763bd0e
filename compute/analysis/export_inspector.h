// Watches an export's batches for problems to warn about. A large export is only sampled.

#pragma once

#include <map>

#include "analysis/advice.h"
#include "analysis/label_sources.h"

namespace rfiscope {

class ExportInspector {
 public:
  /// The pipeline must outlive the inspector.
  ExportInspector(const Pipeline& pipeline, const Plan& plan)
      : pipeline_(pipeline), idle_(pipeline, plan) {}

  void see_input(PipelineBatch& batch, const Progress& progress);
  void see_result(PipelineBatch& batch);
  /// Examines a waterfall of the batch that gave no image.
  void see_dropped(const PipelineBatch& batch, int waterfall, const Progress& progress);

  /// `waterfalls` is the export's total, which tells whether only a sample was examined.
  std::vector<std::string> warnings(std::int64_t waterfalls) const;

 private:
  bool is_sampled() const;

  const Pipeline& pipeline_;
  std::array<double, 2> zeros_{};  ///< Counts of valid samples: non-zero, then zero.
  IdleStages idle_;
  LabelSources sources_;
  std::map<Feature, Histogram> channels_;
  std::int64_t batches_ = 0;
  std::int64_t samples_ = 0;
  std::int64_t dropped_samples_ = 0;
  std::int64_t examined_ = 0;
};

}  // namespace rfiscope
