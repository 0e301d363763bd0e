#include "analysis/export_inspector.h"

#include "analysis/clipping.h"
#include "core/text.h"
#include "primitives/sums.h"
#include "stages/blank.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kThoroughSamples = 1 << 23;
constexpr int kLaterStride = 32;

/// Makes a tile use its own statistics. The search for idle stages runs variants of the pipeline,
/// for which the whole waterfall has not been measured.
PipelineBatch by_itself(PipelineBatch batch) {
  if (batch.geometry.tile) batch.geometry.tile->measures = nullptr;
  return batch;
}

}  // namespace

bool ExportInspector::is_sampled() const {
  return samples_ <= kThoroughSamples || batches_ % kLaterStride == 1;
}

void ExportInspector::see_input(PipelineBatch& batch, const Progress& progress) {
  const Batch& waterfalls = batch.pixels.resolve();
  sources_.add(batch.backend(), waterfalls);

  ++batches_;
  const int pols = batch.state.info.pols;
  for (int first = 0; first < waterfalls.count; first += pols) {
    const bool due = samples_ < kThoroughSamples || (first == 0 && batches_ % kLaterStride == 0);
    samples_ += pols * waterfalls.layout.samples();
    if (!due || !idle_.any()) continue;
    idle_.examine(by_itself(batch.slice(first, pols)), progress);
    examined_ += pols;
  }
  if (!is_sampled() || blanks(pipeline_, "zeros")) return;
  for (const MaskCounts& counts : count_whole_images(batch.backend(), waterfalls, Zeros::all)) {
    zeros_[0] += static_cast<double>(waterfalls.layout.samples() - counts.invalid - counts.zeros);
    zeros_[1] += counts.zeros;
  }
}

void ExportInspector::see_dropped(const PipelineBatch& batch, int waterfall,
                                  const Progress& progress) {
  if (!idle_.any() || dropped_samples_ > kThoroughSamples) return;
  const int pols = batch.state.info.pols;
  dropped_samples_ += pols * batch.layout().samples();
  idle_.examine(by_itself(batch.slice(waterfall / pols * pols, pols)), progress);
}

void ExportInspector::see_result(PipelineBatch& batch) {
  if (!is_sampled()) return;
  const PipelineState& state = batch.state;
  for (int plane = 0; plane < std::ssize(state.features); ++plane) {
    const Feature feature = state.features[plane];
    if (!is_logarithmic(feature)) continue;
    channels_.try_emplace(feature, histogram_within(full_range(state, plane).value()))
        .first->second.add(batch.backend(), batch.pixels.resolve(), plane);
  }
}

std::vector<std::string> ExportInspector::warnings(std::int64_t waterfalls) const {
  std::vector<std::string> all;
  if (batches_ == 0) return all;
  const std::string where =
      examined_ < waterfalls ? " in a sample of " + count_of(examined_, "waterfall") : "";
  for (const StageWarning& warning : idle_.warnings(where)) all.push_back(warning.sentence);
  for (const auto& [feature, histogram] : channels_) {
    if (const auto warning = clipping_warning(pipeline_, feature, histogram,
                                              zeros_[1] / std::max(1.0, zeros_[0] + zeros_[1])))
      all.push_back(warning->sentence);
  }
  if (const auto warning = sources_.warning(pipeline_)) all.push_back(*warning);
  return all;
}

}  // namespace rfiscope
