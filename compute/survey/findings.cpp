#include "survey/findings.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// A spreadsheet would take text that starts with a sign for a formula.
std::string text_cell(const std::string& text) {
  if (text.empty()) return text;
  std::string cell =
      std::string_view("=+-@").find(text.front()) == std::string::npos ? "\"" : "\"'";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

Findings::Findings(std::shared_ptr<const WindowSurvey> surveyed, std::optional<double> limit,
                   std::shared_ptr<const Transmitters> known, const Progress& progress)
    : window(std::move(surveyed)), transmitters(std::move(known)), noise(*window) {
  if (limit) noise.sift(*limit, *transmitters, progress);
  rectangles = noise.rectangles();
  const Map& map = window->pols.front().by_time;
  for (int channel = 0; const Occupancy& occupancy : window->channels) {
    Occupancy noisy;
    for (Point cell{channel / map.bin.rows, 0}; cell.col < map.shape.cols; ++cell.col) {
      if (map.cells[map.shape.offset(cell)].change_count > 0)
        noisy.merge({noise.masked(cell) ? 1 : 0, 1});
    }
    channels.push_back({channel++, occupancy.samples > 0 ? occupancy.share() : 0,
                        noisy.samples > 0 ? noisy.share() : 0});
  }
  std::ranges::stable_sort(channels, std::greater(), [](const RankedChannel& channel) {
    return std::pair(std::max(channel.labelled, channel.noisy), channel.labelled + channel.noisy);
  });
}

std::string Findings::transmitters_in(int channel) const {
  const Axis& hertz = window->whole.frequencies_hz;
  return hertz.known() ? transmitters_at(*transmitters, hertz[channel]) : "";
}

std::string Findings::csv() const {
  const Group& whole = window->whole;
  std::string text = "spw,channel,frequency_mhz,labelled_share,noisy_share,transmitters\n";
  for (const auto& [channel, labelled, noisy] : channels) {
    const std::string megahertz = whole.frequencies_hz.known()
                                      ? fmt::format("{:.12g}", whole.frequencies_hz[channel] / 1e6)
                                      : "";
    text += fmt::format("{},{},{},{:.6g},{:.6g},{}\n", whole.spw, whole.channels.first + channel,
                        megahertz, labelled, noisy, text_cell(transmitters_in(channel)));
  }
  return text;
}

}  // namespace rfiscope
