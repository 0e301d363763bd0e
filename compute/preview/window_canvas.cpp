#include "preview/window_canvas.h"

#include <algorithm>

namespace rfiscope {

WindowCanvas::WindowCanvas(std::span<const WaterfallGroup> groups,
                           std::span<const WaterfallId> windows, std::int64_t most_samples) {
  most_samples = std::min(most_samples, kMostSamples);
  std::vector<int> members;
  std::vector<double> hertz;
  for (const WaterfallId id : windows) {
    const Axis& own = groups[id.group].frequencies_hz;
    if (std::ssize(hertz) + own.size() > most_samples)
      throw Error(
          "The windows have too many channels to show together; select fewer, or raise --memory.");
    members.push_back(id.group);
    joined_.windows.push_back({groups[id.group].spw, {static_cast<int>(hertz.size()), own.size()}});
    for (int i = 0; i < own.size(); ++i)
      hertz.push_back(own[own.descends() ? own.size() - 1 - i : i]);
  }
  joined_.group = group_with_all_times(groups, members);
  const auto rows = static_cast<int>(hertz.size());
  joined_.group.frequencies_hz =
      joined_.group.frequencies_hz.known() ? Axis(hertz) : Axis::unknown(rows);
  const int times = joined_.group.times_jd.size();
  times_per_column_ = static_cast<int>(divide_up<std::int64_t>(times, most_samples / rows));
  image_ = Image(Layout{{rows, divide_up(times, times_per_column_)}});
  std::ranges::fill(image_.masks, kInvalid);
}

void WindowCanvas::add(Backend& backend, const Picture& picture, int window,
                       const WaterfallGroup& group) {
  const Tile tile = group.place();
  const std::vector<float> values = backend.download(picture.values, picture.shape.samples());
  const std::vector<MaskBits> masks = backend.download(picture.masks, picture.shape.samples());
  const std::vector<MaskBits> labels = backend.download(picture.labels, picture.shape.samples());
  const std::vector<int> places = places_of_times(group, joined_.group.times_jd);
  const Span own_times = tile.own_within().cols;

  const Span rows = joined_.windows[window].rows;
  for (int channel = tile.own.rows.first; channel < tile.own.rows.end(); ++channel) {
    const int row =
        group.frequencies_hz.descends() ? rows.end() - 1 - channel : rows.first + channel;
    std::int64_t from = picture.shape.offset({channel - tile.held.rows.first, own_times.first});
    for (const int place : std::span(places).subspan(own_times.first, own_times.count)) {
      const std::int64_t to = image_.layout.shape.offset({row, place / times_per_column_});
      if (masks[from] < kInvalid) {
        image_.values[to] =
            image_.masks[to] < kInvalid ? std::max(image_.values[to], values[from]) : values[from];
        image_.masks[to] = (image_.masks[to] | labels[from]) & kLabelled;
      }
      ++from;
    }
  }
}

void WindowCanvas::fill(Picture& picture, Backend& backend) const {
  picture = picture.filled(backend.upload_batch({&image_, 1}), 0);
  if (picture.tints) picture.tint(backend, picture.masks);
  picture.in_place = false;
  picture.axes[0].axis_map = {};
  picture.axes[1].axis_map = {(times_per_column_ - 1) / 2.0, 1.0 * times_per_column_};
}

}  // namespace rfiscope
