#include "preview/overview.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// `value(cell, place)` is NaN where there are no data.
template <class Value>
Picture picture_of(Backend& backend, Picture picture, const Map& map, Value value,
                   const NoiseSpectrum* masking = nullptr) {
  Image image(Layout{map.shape});
  for (Point p; p.row < map.shape.rows; ++p.row) {
    for (p.col = 0; p.col < map.shape.cols; ++p.col) {
      const std::int64_t at = map.shape.offset(p);
      image.set(at, static_cast<float>(value(map.cells[at], p)),
                masking != nullptr && masking->masked(p));
    }
  }
  picture = picture.filled(backend.upload_batch({&image, 1}), 0);
  picture.quantity = Overview::kPrefix + picture.title;
  picture.in_place = false;
  picture.axes[0].axis_map = {(map.bin.rows - 1) / 2.0, 1.0 * map.bin.rows};
  picture.axes[1].axis_map = {(map.bin.cols - 1) / 2.0, 1.0 * map.bin.cols};
  if (masking != nullptr) picture.tint(backend, picture.masks);
  return picture;
}

double mean_amplitude(const Cell& cell, Point /*place*/) {
  return cell.amplitudes / cell.amplitude_count;
}

double labelled_percent(const Cell& cell, Point /*place*/) {
  return 100.0 * cell.labelled / cell.samples;
}

}  // namespace

void Overview::add_to(Frame& frame, Backend& backend) {
  const FrameSubject& subject = frame.subject;
  if (!subject.survey) return;
  const auto& window = subject.survey->windows.at(
      subject.survey->window_of_group.at(subject.waterfall->group_index));
  const auto limit = subject.survey->complete ? std::optional(subject.noise_limit) : std::nullopt;
  if (!findings_ || findings_->window != window ||
      findings_->transmitters != subject.transmitters || limit != limit_) {
    findings_ = std::make_shared<Findings>(window, limit, subject.transmitters, backend);
    limit_ = limit;
  }
  frame.findings = findings_;

  const int pol = subject.waterfall->pol;
  const std::string& pol_name = window->whole.pols[pol].name;
  const std::string prefix = pol_name.empty() ? "" : pol_name + ": ";
  const auto& [by_time, by_baseline, powers] = window->pols[pol];
  const NoiseSpectrum& noise = findings_->noise;
  const auto add = [&](const Picture& blank, const Map& map, auto value,
                       const NoiseSpectrum* masking = nullptr) {
    frame.panes.push_back({picture_of(backend, blank, map, value, masking)});
  };
  add({.title = "mean amplitude", .heading = prefix + "log₁₀ mean amplitude", .logarithmic = true},
      by_time, mean_amplitude);
  add(
      {.title = "z", .heading = "noise spectrum (σ), masked in red", .full_range = Range{-4, 8}},
      by_time, [&](const Cell&, Point p) { return noise.score(pol, p); }, &noise);
  if (window->groups.size() > 1) {
    Picture blank{.title = "baseline's mean amplitude",
                  .heading = "log₁₀ amplitude by baseline",
                  .logarithmic = true};
    blank.axes[1].names = {window, &window->names};
    add(blank, by_baseline, mean_amplitude);
  }
  if (std::ranges::none_of(window->channels,
                           [](const Occupancy& channel) { return channel.labelled > 0; }))
    return;
  add({.title = "labelled (%)",
       .heading = "baselines labelled (%)",
       .tone = Picture::Tone::change,
       .full_range = Range{0, 100}},
      by_time, labelled_percent);
}

}  // namespace rfiscope
