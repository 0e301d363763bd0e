#include "residuals/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/wide.h"

namespace rfiscope::residuals {
namespace {

/// The median of the distance between two normal values, in sigma.
constexpr float kMedianStep = 0.954F;

Curve known_entries(Curve curve) {
  std::erase_if(curve, [](float value) { return !std::isfinite(value); });
  return curve;
}

/// Spreads `values`, one for each known entry of `curve`, over all its entries.
Curve interpolated(const Curve& curve, Curve values) {
  if (values.size() == curve.size()) return values;
  Curve all(curve.size(), values.empty() ? NAN : values.back());
  for (int i = 0, last = -1, known = 0; i < std::ssize(curve); ++i) {
    if (!std::isfinite(curve[i])) continue;
    const float before = values[std::max(known - 1, 0)];
    const float slope = (values[known++] - before) / static_cast<float>(i - last);
    for (int k = last + 1; k <= i; ++k) all[k] = before + slope * static_cast<float>(k - last);
    last = i;
  }
  return all;
}

/// Keeps the window sorted without a branch. Entry 0 of each window is a guard below all values.
RFISCOPE_WIDE void slide_median(const float* padded, int width, std::span<float> medians) {
  std::array<std::array<float, kWidestMedian + 3>, 2> windows;
  for (auto& window : windows) {
    window.fill(INFINITY);
    window[0] = -INFINITY;
  }
  std::partial_sort_copy(padded, padded + width, &windows[0][1], &windows[0][1 + width]);
  const int lanes = (width + 7) / 8 * 8;
  for (std::size_t i = 0; i < medians.size(); ++i) {
    const float* __restrict held = windows[i % 2].data();
    float* __restrict next = windows[1 - i % 2].data();
    medians[i] = held[1 + width / 2];
    const float leaving = padded[i];
    const float entering = padded[i + width];
    for (int k = 1; k <= lanes; ++k) {
      const float before = held[k - 1];
      const float own = held[k];
      const float after = held[k + 1];
      const float low = before < leaving ? before : own;
      const float high = own < leaving ? own : after;
      const float raised = low > entering ? low : entering;
      next[k] = raised < high ? raised : high;
    }
  }
}

/// Returns the running medians of entries that are all known.
Curve medians_of_known(const Curve& known, int width) {
  constexpr std::ptrdiff_t kEndEntries = 5;
  if (known.empty()) return {};
  const int reach = std::min(width / 2, static_cast<int>(known.size()) / 2);
  const std::ptrdiff_t end = std::min(kEndEntries, std::ssize(known));
  Curve padded(reach, std::max(known.front(), median({known.begin(), known.begin() + end})));
  padded.insert(padded.end(), known.begin(), known.end());
  padded.insert(padded.end(), reach + 1,
                std::max(known.back(), median({known.end() - end, known.end()})));
  Curve medians(known.size());
  slide_median(padded.data(), 2 * reach + 1, medians);
  return medians;
}

Curve steps_of(const Curve& known) {
  const auto length = static_cast<int>(known.size());
  return curve_of(length, [&](int i) {
    return std::abs(known[i] - known[i > 0 ? i - 1 : std::min(1, length - 1)]) / kMedianStep;
  });
}

/// Returns +1 where a sharp rise begins, -1 where a sharp fall begins, and otherwise 0. A step is
/// sharp if the curve is flat on both sides, unlike the flank of a bandpass or of the sky's beats.
int step_at(const Curve& smooth, int start, float least_step) {
  constexpr int kFlat = 4;
  // Over kFlat entries, the curve may change by this share of what the step does in one.
  constexpr float kFlatness = 0.9F;
  const auto at = [&](int i) { return smooth[std::clamp<int>(i, 0, std::ssize(smooth) - 1)]; };
  for (const int span : {3, 6}) {
    const float step = at(start + span) - at(start);
    if (std::abs(step) < least_step * static_cast<float>(span) / 3) continue;
    const float slope = std::max(std::abs(at(start) - at(start - kFlat)),
                                 std::abs(at(start + span + kFlat) - at(start + span)));
    if (slope < kFlatness / static_cast<float>(span) * std::abs(step)) return step > 0 ? 1 : -1;
  }
  return 0;
}

}  // namespace

Curve logarithms(Curve curve) {
  for (float& value : curve) value = std::log(value);
  return curve;
}

Curve square_roots(Curve curve) {
  for (float& value : curve) value = std::sqrt(value);
  return curve;
}

float median(Curve curve) {
  curve = known_entries(std::move(curve));
  if (curve.empty()) return NAN;
  const auto middle = curve.begin() + std::ssize(curve) / 2;
  std::ranges::nth_element(curve, middle);
  return *middle;
}

Curve running_median(const Curve& curve, int width) {
  return interpolated(curve, medians_of_known(known_entries(curve), width));
}

int smoothing_width(int channels, int times) {
  constexpr int kFewestSamples = 96;
  return std::min(kWidestMedian,
                  std::max(std::clamp(channels / 12, 7, 31), kFewestSamples / times)) |
         1;
}

Curve trend_of(const Curve& curve, int width) {
  const auto reach = std::min<std::ptrdiff_t>(width / 2, std::ssize(curve));
  Curve mirrored(curve.rend() - reach, curve.rend());
  mirrored.insert(mirrored.end(), curve.begin(), curve.end());
  mirrored.insert(mirrored.end(), curve.rbegin(), curve.rbegin() + reach);
  const Curve medians = running_median(mirrored, width);
  return {medians.begin() + reach, medians.end() - reach};
}

Curve roughness(const Curve& curve, int width) {
  return interpolated(curve, medians_of_known(steps_of(known_entries(curve)), width));
}

Curve follow_roughness(const Curve& curve, int width, float error) {
  constexpr float kRoom = 4;  // In sigma of the roughness.
  constexpr float kErrorMargin = 1.7F;
  Curve smooth = running_median(curve, width);
  const Curve rough = roughness(curve, kWidestMedian);
  for (std::size_t i = 0; i < curve.size(); ++i) {
    if (!std::isfinite(curve[i])) continue;
    const float unexplained = rough[i] * rough[i] - kErrorMargin * error * error;
    const float excess = curve[i] - smooth[i];
    // RFI only adds, so an entry that is clearly lower than its neighbours is believed.
    smooth[i] += excess > 0 ? std::min(excess, kRoom * std::sqrt(std::max(unexplained, 0.F)))
                            : std::min(excess + 2 * error, 0.F);
  }
  return smooth;
}

std::vector<bool> find_plateaus(const Curve& curve, float least_step, int smoothing) {
  constexpr int kMargin = 4;
  constexpr int kWidestStep = 7;
  constexpr float kRoughnessMargin = 5;
  const auto length = static_cast<int>(curve.size());
  std::vector<bool> found(length);
  const Curve smooth = running_median(curve, smoothing);
  float step = least_step;
  float usual = NAN;
  for (int start = kMargin; start + kWidestStep + kMargin < length; ++start) {
    if (step_at(smooth, start, step) <= 0) continue;
    if (std::isnan(usual)) {
      // Most curves have no step at all, and never need these.
      usual = median(smooth);
      step += kRoughnessMargin * median(steps_of(known_entries(curve)));
      if (step_at(smooth, start, step) <= 0) continue;
    }
    const float brink =
        smooth[start] + std::min((smooth[start + kWidestStep] - smooth[start]) / 2, step);
    int first = start + 1;
    while (first < start + kWidestStep && smooth[first] < brink) ++first;
    int end = first;
    while (end < length && smooth[end] >= brink) ++end;
    if (end + kMargin > length || 5 * (end - first) > 2 * length) continue;
    bool falls = false;
    for (int i = std::max(first, end - kWidestStep); i < end; ++i)
      falls = falls || step_at(smooth, i, step) < 0;
    // The sub-bands of a receiver are plateaus too, but they do not stand above the usual level.
    if (!falls || smooth[(first + end) / 2] < usual + least_step) continue;
    std::fill(found.begin() + first, found.begin() + end, true);
    start = end;
  }
  return found;
}

Curve without_bursts(Curve means) {
  // A burst stands above the jitter by so many times its sigma, and by this share of one sample's
  // noise.
  constexpr float kJitterLimit = 6;
  constexpr float kLeastBurst = 0.5F;
  constexpr float kMedianPerSigma = 0.6745F;
  const auto times = static_cast<int>(means.size());
  const std::vector<bool> long_bursts = find_plateaus(means, 2 * kLeastBurst);
  const Curve calm = curve_of(times, [&](int t) { return long_bursts[t] ? NAN : means[t]; });
  const Curve trends = trend_of(calm, kWidestMedian);
  const auto jitter = [&](int t) { return means[t] - trends[t]; };
  const float sigma =
      median(curve_of(times, [&](int t) { return std::abs(jitter(t)); })) / kMedianPerSigma;
  for (int t = 0; t < times; ++t) {
    if (long_bursts[t] || jitter(t) > std::max(kJitterLimit * sigma, kLeastBurst))
      means[t] = trends[t];
  }
  return means;
}

}  // namespace rfiscope::residuals
