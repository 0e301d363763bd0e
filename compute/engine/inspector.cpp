#include "engine/inspector.h"

#include "core/text.h"
#include "measure/clipping.h"
#include "stages/stages.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kThoroughSamples = 1 << 23;
constexpr int kLaterStride = 32;

}  // namespace

bool Inspector::is_sampled() const {
  return samples_ <= kThoroughSamples || batches_ % kLaterStride == 1;
}

void Inspector::see_input(const Batch& host, const Flow& flow, const Progress& progress) {
  const Planes planes(host);
  for (int image = 0; image < host.count; ++image)
    sources_.add(host.layout, planes.plane(image), planes.marks_of(image));

  ++batches_;
  const int pols = flow.history().traits.pols;
  for (int first = 0; first < host.count; first += pols) {
    const bool due = samples_ < kThoroughSamples || (first == 0 && batches_ % kLaterStride == 0);
    samples_ += pols * host.layout.samples();
    if (!due || !idle_.any()) continue;
    idle_.examine(flow.slice(first, pols), progress);
    examined_ += pols;
  }
  if (!is_sampled() || blanks(pipeline_, "zeros")) return;
  const int last = planes.parts() - 1;
  for (std::int64_t i = 0; i < host.count * host.layout.samples(); ++i) {
    const float* sample = planes.values + i * planes.parts();
    if (planes.marks[i] < kInvalid) ++zeros_.at(sample[0] == 0 && sample[last] == 0 ? 1 : 0);
  }
}

void Inspector::see_dropped(const Flow& flow, int waterfall, const Progress& progress) {
  if (!idle_.any() || dropped_samples_ > kThoroughSamples) return;
  const int pols = flow.history().traits.pols;
  dropped_samples_ += pols * flow.layout().samples();
  idle_.examine(flow.slice(waterfall / pols * pols, pols), progress);
}

void Inspector::see_result(Flow& flow) {
  if (!is_sampled()) return;
  const History& history = flow.history();
  for (int plane = 0; plane < std::ssize(history.features); ++plane) {
    const Feature feature = history.features[plane];
    if (!is_logarithmic(feature)) continue;
    channels_.try_emplace(feature, histogram_within(full_range(history, plane).value()))
        .first->second.add(flow.backend(), flow.resolve(), plane);
  }
}

std::vector<std::string> Inspector::warnings(std::int64_t waterfalls) const {
  std::vector<std::string> all;
  if (batches_ == 0) return all;
  const std::string where =
      examined_ < waterfalls ? " in a sample of " + count_of(examined_, "waterfall") : "";
  for (const Notice& notice : idle_.notices(where)) all.push_back(notice.sentence);
  for (const auto& [feature, histogram] : channels_) {
    if (const auto notice = clipping_notice(pipeline_, feature, histogram,
                                            zeros_[1] / std::max(1.0, zeros_[0] + zeros_[1])))
      all.push_back(notice->sentence);
  }
  if (const auto warning = sources_.warning(pipeline_)) all.push_back(*warning);
  return all;
}

}  // namespace rfiscope
