#include "stages/axes.h"

#include <algorithm>

#include "core/coordinates.h"
#include "core/text.h"
#include "observation/selection/bands.h"

namespace rfiscope::stages {
namespace {

int axis_named(const std::string& word, const std::string& key, const PipelineBatch& batch) {
  const Layout layout = batch.layout();
  if (const std::optional<double> index = parse_number(word)) {
    if (*index < -layout.rank() || *index >= layout.rank()) {
      throw Error("{} has {}, but the images have the axes 0 to {}.", key, word, layout.rank() - 1);
    }
    return static_cast<int>(*index) + (*index < 0 ? 3 : layout.first_axis());
  }
  require_unturned(batch, fmt::format("the label '{}'", word));
  const std::string label = word == "channel" || word == "freq" ? kStoredLabels[kRowAxis] : word;
  std::vector<std::string> labels;
  for (int axis = layout.first_axis(); axis < 3; ++axis) {
    labels.push_back(batch.state.axes[axis].label);
    if (labels.back() == word || labels.back() == label) return axis;
  }
  for (int axis = layout.first_axis(); axis < 3; ++axis) {
    if (Coordinates(axis, batch.state.axes[axis], {}).name() == word) return axis;
  }
  throw Error("{} has '{}', but the images' axes are {}; use one of those, or an index.", key, word,
              list_of(labels, "and"));
}

}  // namespace

std::vector<int> axes_of(const Stage& stage, const std::string& key, const PipelineBatch& batch) {
  std::vector<int> axes;
  for (const std::string& word : stage[key].words) {
    const int axis = axis_named(word, key, batch);
    if (std::ranges::count(axes, axis) > 0) {
      throw Error("{} names the {} axis twice; remove one.", key, batch.state.axes[axis].label);
    }
    axes.push_back(axis);
  }
  return axes;
}

void require_unturned(const PipelineBatch& batch, const std::string& needs) {
  if (batch.geometry.turned()) {
    throw Error("{} needs channels in rows, which augment has turned; move it before that.", needs);
  }
}

std::vector<std::vector<int>> rows_in_bands_of(const Stage& stage, const std::string& key,
                                               const PipelineBatch& batch) {
  const std::vector<std::string>& bands = stage[key].words;
  std::vector<std::vector<int>> rows(batch.count());
  if (bands.empty()) return rows;
  if (batch.state.moved)
    throw Error("{} needs whole waterfalls; put it before the stage that cuts or moves samples.",
                key);
  for (const std::string& band : bands) {
    if (!batch.state.info.has_units && parse_band(band).front().unit != Interval::Unit::index)
      throw Error("{} has '{}', but the data have no frequencies; give channels, as in 0-99ch.",
                  key, band);
  }
  const WaterfallAxes plain{Axis::unknown(batch.shape().rows)};
  for (int image = 0; image < batch.count() && !batch.is_dry_run(); ++image) {
    const WaterfallAxes* axes = batch.axes_of(image);
    rows[image] = rows_in_bands(bands, axes != nullptr ? *axes : plain);
  }
  return rows;
}

}  // namespace rfiscope::stages
