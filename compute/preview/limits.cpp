#include "preview/limits.h"

#include <algorithm>

#include "preview/pyramid.h"
#include "primitives/sums.h"

namespace rfiscope {
namespace {

/// Returns a sorted sample of the values that are drawn in colour, without the logarithms of zero.
std::vector<float> sorted_values(Backend& backend, const Picture& picture, const Raster& raster) {
  std::vector<float> values;
  const float log_of_zero = std::log10(kEpsilon) + 1e-3F;
  const std::vector<Texel> texels = backend.download(raster.texels, raster.grid.blocks.samples());
  // An odd step avoids hitting the same few columns in every row.
  for (std::size_t i = 0; i < texels.size(); i += (texels.size() >> 17U) | 1U) {
    const bool blank = picture.logarithmic && texels[i].value < log_of_zero;
    if (texels[i].tint >= 0 && !blank) values.push_back(texels[i].value);
  }
  std::ranges::sort(values);
  return values;
}

Range extremes(Backend& backend, const Picture& picture) {
  const Sums sums = sum_plane(backend, picture.batch(), 0, picture.logarithmic ? 0 : -INFINITY);
  if (!picture.logarithmic) return {sums.least, sums.greatest};
  return {std::log10(sums.least + kEpsilon), std::log10(sums.greatest + kEpsilon)};
}

}  // namespace

Range zscale(std::span<const float> sorted) {
  constexpr double kContrast = 0.25;
  constexpr double kRejection = 2.5;
  constexpr int kRounds = 5;
  const auto count = static_cast<double>(sorted.size());
  double slope = 0;
  double intercept = 0;
  double tolerance = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    Sums xs;
    Sums ys;
    double products = 0;
    for (double x = 0; const float y : sorted) {
      if (std::abs(y - intercept - slope * x) <= tolerance) {
        xs.add(static_cast<float>(x));
        ys.add(y);
        products += x * y;
      }
      ++x;
    }
    if (xs.count < 2 || static_cast<double>(xs.count) < count / 2) break;
    const double covariance = products - xs.total * ys.mean();
    slope = covariance / (xs.squares - xs.total * xs.mean());
    intercept = ys.mean() - slope * xs.mean();
    const double residual = ys.squares - ys.total * ys.mean() - slope * covariance;
    tolerance = kRejection * std::sqrt(std::max(residual, 0.0) / static_cast<double>(xs.count));
  }
  const double median = sorted[sorted.size() / 2];
  const double reach = slope / kContrast * count / 2;
  return {std::max<double>(sorted.front(), median - reach),
          std::min<double>(sorted.back(), median + reach)};
}

std::optional<Range> suggest_limits(Backend& backend, const Picture& picture, const Raster& shown,
                                    Display::Cut cut) {
  using Cut = Display::Cut;
  const Raster spread = Pyramid(picture, Downsampling::first)
                            .raster(backend, grid_for(picture.shape, {}, {256, 128}));
  const std::vector<float> drawn = sorted_values(backend, picture, shown);
  std::vector<float> sample = sorted_values(backend, picture, spread);
  if (sample.empty()) sample = drawn;
  if (sample.empty()) return std::nullopt;

  const auto without_one_in = [&](std::size_t below, std::size_t above) {
    return Range{sample[sample.size() / below], sample[sample.size() - 1 - sample.size() / above]};
  };
  // Less is cut from the top, since that is where the RFI is.
  Range limits = without_one_in(100, 1000);
  // The maxima of large blocks of noise lie above nearly all of its samples.
  if (!drawn.empty())
    limits.high = std::max<double>(limits.high, drawn[drawn.size() - 1 - drawn.size() / 100]);
  if (cut == Cut::percent_99) limits = without_one_in(200, 200);
  if (cut == Cut::percent_95) limits = without_one_in(40, 40);
  if (cut == Cut::minmax) {
    limits = extremes(backend, picture);
    // The picture may be an excerpt of what is drawn.
    if (!drawn.empty()) limits.high = std::max<double>(limits.high, drawn.back());
  }
  if (cut == Cut::zscale) limits = zscale(sample);

  if (limits.width() == 0) limits = {sample.front(), sample.back()};
  if (limits.width() > 0) return limits;
  const double margin = std::max(1.0, std::abs(limits.low) / 2);
  return Range{limits.low - margin, limits.high + margin};
}

}  // namespace rfiscope
