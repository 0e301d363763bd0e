#include "catalogue/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/utc.h"

namespace rfiscope {

std::string name_of(Baseline baseline) {
  if (baseline.ant2 < 0) return fmt::format("antenna {}", baseline.ant1);
  return fmt::format("{}-{}", baseline.ant1, baseline.ant2);
}

std::vector<Baseline> Catalogue::baselines() const {
  std::set<Baseline> distinct;
  for (const BaselineTrack& track : tracks) {
    if (track.baseline.ant2 >= 0) distinct.insert(track.baseline);
  }
  return {distinct.begin(), distinct.end()};
}

std::span<const BaselineTrack> Catalogue::tracks_of(int band, Baseline baseline) const {
  const auto key_of = [](const BaselineTrack& track) {
    return std::pair(track.band, track.baseline);
  };
  return std::ranges::equal_range(tracks, std::pair(band, baseline), {}, key_of);
}

std::string Catalogue::source_at(ScanField scan_field) const {
  if (scan_field.field == ScanField::kNone) return source;
  const std::string& field = fields.at(scan_field.field);
  return field.empty() ? std::to_string(scan_field.field) : field;
}

std::string name_of(std::span<const Catalogue* const> files) {
  return files.size() == 1 ? files.front()->name : "this set of files";
}

std::string describe(const Band& band) {
  const Axis& hertz = band.frequencies_hz;
  std::string channels = count_of(hertz.size(), "channel");
  if (!hertz.known()) return channels;
  if (hertz.size() == 1) return fmt::format("{} at {:.10g} MHz", channels, hertz.front() / 1e6);
  return fmt::format("{} from {:.10g} to {:.10g} MHz", channels, hertz.front() / 1e6,
                     hertz.back() / 1e6);
}

std::string describe_times(Range jd) {
  const auto moment = [&](double time) {
    const std::string exact = utc_clock(time, 3);
    return utc_date(time) + " " + (exact.ends_with(".000") ? utc_clock(time) : exact);
  };
  return jd.width() == 0 ? fmt::format("at {} UTC", moment(jd.low))
                         : fmt::format("from {} to {} UTC", moment(jd.low), moment(jd.high));
}

std::string polarisation_name(int code) {
  constexpr std::array kStokes{"I", "Q", "U", "V"};
  constexpr std::array kProducts{"RR", "LL", "RL", "LR", "XX", "YY", "XY", "YX"};
  if (code >= 1 && code <= 4) return kStokes.at(code - 1);
  if (code <= -1 && code >= -8) return kProducts.at(-code - 1);
  return fmt::format("P{}", code);
}

int polarisation_code(const std::string& name) {
  constexpr std::array kPulsarProducts{"AA", "BB", "CR", "CI"};
  for (int code = -8; code <= 4; ++code) {
    if (code != 0 && polarisation_name(code) == name) return code;
    if (code <= -5 && kPulsarProducts.at(-5 - code) == name) return code;
  }
  return 0;
}

}  // namespace rfiscope
