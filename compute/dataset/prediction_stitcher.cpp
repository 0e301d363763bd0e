#include "dataset/prediction_stitcher.h"

#include <cmath>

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
  const double begin = std::max<double>(placing.begin.at(axis), within.first - shift);
  const double end = std::min<double>(placing.end.at(axis), within.end() - shift);
  const double low = std::clamp(std::ceil(first - step / 2 - 1e-6), begin, std::max(begin, end));
  double high = std::ceil(first + (length - 0.5) * step - 1e-6);
  // The last sample that decimation keeps stands for all after it.
  if (placing.end.at(axis) - high < step - 1) high = end;
  std::vector<Pair> pairs;
  for (auto at = static_cast<std::int64_t>(low); static_cast<double>(at) < std::min(high, end);
       ++at) {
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
