#include "dataset/prediction_stitcher.h"

#include <algorithm>
#include <cmath>

#include "core/axis_map.h"
#include "core/error.h"

namespace rfiscope {
namespace {

struct Pair {
  int in_waterfall;
  int in_image;
};

/// Pairs each waterfall index that the image covers along an axis with the nearest image index.
std::vector<Pair> pairs_along(const ImagePlacement& placing, int axis, int length,
                              std::int64_t shift, Span within) {
  const double first = placing.first.at(axis);
  const double step = placing.step.at(axis);
  if (!std::isfinite(first) || !std::isfinite(step) || step <= 0)
    throw Error(
        "The images were deformed or transformed, or their dataset does not say where they lie; "
        "make them with the pipeline for inference.");
  const double begin = std::max(placing.begin.at(axis), placing.own_begin.at(axis));
  const double end = std::min(placing.end.at(axis), placing.own_end.at(axis));
  // Where no further sample would fit, as after a decimation, the outermost stands for the rest.
  const AxisMap map{first, step};
  const double low = map.at(-1) < begin - 1e-6 ? begin : std::max(begin, map.border(0));
  const double high = map.at(length) > end - 1 + 1e-6 ? end : std::min(end, map.border(length));
  const auto clip = [&](double index) {
    return static_cast<std::int64_t>(
        std::clamp<double>(index, within.first - shift, within.end() - shift));
  };
  std::vector<Pair> pairs;
  for (std::int64_t at = clip(low), stop = clip(high); at < stop; ++at) {
    const double nearest = std::floor((static_cast<double>(at) - first) / step + 0.5);
    pairs.push_back(
        {static_cast<int>(at + shift), static_cast<int>(std::clamp(nearest, 0.0, length - 1.0))});
  }
  return pairs;
}

}  // namespace

bool PredictionStitcher::reaches(Shape shape, const ImagePlacement& placing, int view,
                                 const Landing& landing) const {
  const Shape unturned = viewed(shape, view);
  return !pairs_along(placing, 1, unturned.cols, landing.col_shift, landing.columns).empty() &&
         !pairs_along(placing, 0, unturned.rows, landing.row_shift, {0, shape_.rows}).empty();
}

void PredictionStitcher::add(std::span<const float> predictions, Shape shape,
                             const ImagePlacement& placing, int view, const Landing& landing) {
  const Shape unturned = viewed(shape, view);
  const std::vector<Pair> cols = pairs_along(placing, 1, unturned.cols, landing.col_shift,
                                             landing.columns.within({0, shape_.cols}));
  // A view moves the samples by a fixed step along each axis.
  const auto offset_of = [&](Point p) {
    return shape.offset(to_unviewed_point(p, unturned, inverse_view(view)));
  };
  const std::int64_t step = offset_of({0, 1}) - offset_of({0, 0});
  for (const Pair row :
       pairs_along(placing, 0, unturned.rows, landing.row_shift, {0, shape_.rows})) {
    const float* line = predictions.data() + offset_of({row.in_image, 0});
    float* sums = sums_.data() + shape_.offset({row.in_waterfall, 0});
    std::uint32_t* counts = counts_.data() + shape_.offset({row.in_waterfall, 0});
    for (const Pair col : cols) {
      const float value = line[col.in_image * step];
      if (std::isnan(value)) continue;
      sums[col.in_waterfall] += value;
      ++counts[col.in_waterfall];
    }
  }
}

std::vector<float> PredictionStitcher::result() && {
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] /= static_cast<float>(counts_[i]);
  return std::move(sums_);
}

}  // namespace rfiscope
