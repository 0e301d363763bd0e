// Robust smoothing of curves: tables on the host with a number for each channel, or for each time.

#pragma once

#include <vector>

namespace rfiscope::residuals {

/// An entry that is not finite is unknown.
using Curve = std::vector<float>;

/// Returns the curve whose entry i is `entry(i)`.
template <class Entry>
Curve curve_of(int length, const Entry& entry) {
  Curve curve(length);
  for (int i = 0; i < length; ++i) curve[i] = entry(i);
  return curve;
}

Curve logarithms(Curve curve);
Curve square_roots(Curve curve);

/// Returns NaN if no entry is known.
float median(Curve curve);

/// Returns running medians of the known entries, interpolated across the unknown ones. `width` is
/// odd, and at most kWidestMedian. Near the ends it errs upwards, which is safe for a noise level.
Curve running_median(const Curve& curve, int width);
inline constexpr int kWidestMedian = 63;

/// Like `running_median`, but mirrors the curve at its ends, so that a burst there is no trend.
Curve trend_of(const Curve& curve, int width);

/// Returns the width of running medians that suits a band, if each channel has so many times.
int smoothing_width(int channels, int times);

/// Returns the local sigma of a curve's scatter from one entry to the next.
Curve roughness(const Curve& curve, int width);

/// Returns the running median, moved towards each entry as far as the curve is rougher than the
/// entries' `error` explains. So it follows a scalloped bandpass, but not a lone channel of RFI.
Curve follow_roughness(const Curve& curve, int width, float error);

/// Finds plateaus: stretches that two sharp steps of at least `least_step` raise above the rest.
/// It takes running medians of `smoothing` entries first.
std::vector<bool> find_plateaus(const Curve& curve, float least_step, int smoothing = 9);

/// Takes the band's mean at each time, in units of one sample's noise, and returns the part that is
/// the gain's drift and jitter. That is the mean itself, except during a broadband burst.
Curve without_bursts(Curve means);

}  // namespace rfiscope::residuals
