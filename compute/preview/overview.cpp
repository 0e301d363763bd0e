#include "preview/overview.h"

#include <algorithm>
#include <ranges>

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

/// Returns a picture with a row and a column for each antenna. `value` takes a BaselineSums.
template <class Value>
Picture matrix_of(Backend& backend, Picture picture, const WindowSurvey& window, int pol,
                  Value value) {
  std::map<int, int> places;
  auto names = std::make_shared<std::vector<std::string>>();

  auto numbers = std::make_shared<std::vector<std::string>>();
  for (const int antenna : std::views::keys(window.antennas)) {
    places[antenna] = static_cast<int>(names->size());
    names->push_back(antenna_title(window.antenna_names, antenna));
    numbers->push_back(std::to_string(antenna));
  }
  const auto count = static_cast<int>(places.size());
  Image image(Layout{{count, count}});
  std::ranges::fill(image.masks, kInvalid);
  for (const BaselineSums& sums : window.baselines[pol]) {
    if (!places.contains(sums.baseline.ant1) || !places.contains(sums.baseline.ant2)) continue;
    const Point cell{places[sums.baseline.ant1], places[sums.baseline.ant2]};
    for (const Point p : {cell, Point{cell.col, cell.row}})
      image.set(image.layout.shape.offset(p), static_cast<float>(value(sums)), false);
  }
  picture = picture.filled(backend.upload_batch({&image, 1}), 0);
  picture.quantity = Overview::kPrefix + picture.heading;
  picture.in_place = picture.zooms = false;
  // The margin at the side has no room for the names.
  picture.axes[0] = {.names = numbers, .noun = "antenna"};
  picture.axes[1] = {.names = names, .noun = "antenna"};
  return picture;
}

void add_matrices(Frame& frame, Backend& backend, const WindowSurvey& window, int pol) {
  constexpr std::size_t kFewestAntennas = 3;
  constexpr double kFarthestDb = 5;
  const std::vector<BaselineSums>& baselines = window.baselines[pol];
  const auto is_cross = [](const BaselineSums& sums) { return sums.baseline.is_cross(); };
  if (window.antennas.size() < kFewestAntennas || std::ranges::none_of(baselines, is_cross)) return;

  const auto percent = [](const BaselineSums& sums) { return 100 * sums.occupancy.share(); };
  double most = 1;
  for (const BaselineSums& sums : baselines) most = std::fmax(most, percent(sums));
  if (window.has_labels())
    frame.panes.push_back({matrix_of(backend,
                                     {.title = "labelled",
                                      .heading = "occupancy by antennas (%)",
                                      .tone = Picture::Tone::change,
                                      .unit = "%",
                                      .full_range = Range{0, std::ceil(most)}},
                                     window, pol, percent)});
  const UsualNoise usual(baselines);
  frame.panes.push_back(
      {matrix_of(backend,
                 {.title = "noise",
                  .heading = "noise against the median (dB)",
                  .tone = Picture::Tone::difference,
                  .unit = " dB",
                  .full_range = Range{-kFarthestDb, kFarthestDb}},
                 window, pol, [&](const BaselineSums& sums) { return usual.db_of(sums); })});
}

}  // namespace

std::optional<BaselineSums> Overview::baseline_at(const Frame& frame, const Picture& picture,
                                                  Point cell) {
  if (!frame.findings || !picture.axes[0].names) return std::nullopt;
  const WindowSurvey& window = *frame.findings->window;
  const auto antenna = [&](int place) { return std::next(window.antennas.begin(), place)->first; };
  const Baseline wanted{antenna(cell.row), antenna(cell.col)};
  for (const BaselineSums& sums : window.baselines[frame.subject.waterfall->pol]) {
    if (sums.baseline == wanted || sums.baseline == wanted.reversed()) return sums;
  }
  return std::nullopt;
}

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
    blank.axes[1].noun = window->whole.baseline.known() ? "baseline" : "image";
    add(blank, by_baseline, mean_amplitude);
  }
  if (window->has_labels()) {
    add({.title = "labelled (%)",
         .heading = "baselines labelled (%)",
         .tone = Picture::Tone::change,
         .full_range = Range{0, 100}},
        by_time, labelled_percent);
  }
  add_matrices(frame, backend, *window, pol);
}

}  // namespace rfiscope
