#include "analysis/findings.h"

#include <algorithm>

#include "stages/flagging/line_statistics.h"

namespace rfiscope {
namespace {

/// Quotes a CSV cell, and escapes a leading sign, which a spreadsheet would take for a formula.
std::string text_cell(const std::string& text) {
  if (text.empty()) return text;
  std::string cell =
      std::string_view("=+-@").find(text.front()) == std::string::npos ? "\"" : "\"'";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// Returns each map row's dB over its neighbours. It finds steady RFI without labels or many times.
std::vector<float> excesses_of(const WindowSurvey& window) {
  constexpr int kNeighbours = 15;
  const Shape shape = window.pols.front().by_time.shape;
  std::vector<float> levels(shape.rows);
  for (int row = 0; row < shape.rows; ++row) {
    double sum = 0;
    double count = 0;
    for (const WindowSurvey::Pol& pol : window.pols) {
      for (const Cell& cell :
           std::span(pol.by_time.cells).subspan(shape.offset({row, 0}), shape.cols)) {
        sum += cell.amplitudes;
        count += cell.amplitude_count;
      }
    }
    levels[row] = sum > 0 ? static_cast<float>(10 * std::log10(sum / count)) : NAN;
  }
  const std::vector<float> usual = stages::running_medians(levels, shape.rows, kNeighbours);
  for (int row = 0; row < shape.rows; ++row)
    levels[row] = std::isnan(levels[row]) ? 0 : levels[row] - usual[row];
  return levels;
}

}  // namespace

Findings::Findings(std::shared_ptr<const WindowSurvey> surveyed, std::optional<double> limit,
                   std::shared_ptr<const Transmitters> known, Backend& backend)
    : window(std::move(surveyed)),
      transmitters(std::move(known)),
      noise(*window),
      antennas(rank_antennas(*window)) {
  if (limit) noise.mask_outliers(backend, *limit);
  rectangles = noise.rectangles();
  const Map& map = window->pols.front().by_time;
  const std::vector<float> excesses = excesses_of(*window);
  for (int channel = 0; const Occupancy& occupancy : window->channels) {
    Occupancy noisy;
    for (Point cell{channel / map.bin.rows, 0}; cell.col < map.shape.cols; ++cell.col) {
      if (map.cells[map.shape.offset(cell)].residual_count > 0)
        noisy.merge({noise.masked(cell) ? 1 : 0, 1});
    }
    channels.push_back({channel, occupancy.samples > 0 ? occupancy.share() : 0,
                        noisy.samples > 0 ? noisy.share() : 0, excesses[channel / map.bin.rows]});
    channel += window->channel_width;
  }
  std::ranges::stable_sort(channels, std::greater(), [](const RankedChannel& channel) {
    return std::pair(std::max(channel.labelled, channel.noisy), channel.excess_db);
  });
}

std::string Findings::transmitters_in(int channel) const {
  const Axis& hertz = window->whole.frequencies_hz;
  return hertz.known() ? transmitters_at(*transmitters, hertz[channel]) : "";
}

std::string Findings::csv() const {
  const WaterfallGroup& whole = window->whole;
  std::string text =
      "spw,channel,frequency_mhz,labelled_share,masked_share,excess_db,transmitters\n";
  for (const auto& [channel, labelled, noisy, excess_db] : channels) {
    const std::string megahertz = whole.frequencies_hz.known()
                                      ? fmt::format("{:.12g}", whole.frequencies_hz[channel] / 1e6)
                                      : "";
    text +=
        fmt::format("{},{},{},{:.6g},{:.6g},{:.3f},{}\n", whole.spw, whole.channels.first + channel,
                    megahertz, labelled, noisy, excess_db, text_cell(transmitters_in(channel)));
  }
  return text;
}

}  // namespace rfiscope
