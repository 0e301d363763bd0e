#include <fmt/format.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/json.h"
#include "core/text.h"
#include "core/utc.h"
#include "engine/passes.h"

namespace rfiscope {
namespace {

Json end_of(const Axis& axis, bool last) {
  if (!axis.known()) return nullptr;
  return last ? axis.back() : axis.front();
}

Json to_json(const Catalogue& file, std::optional<double> flagged) {
  Json json{{"file", file.name},
            {"format", file.format},
            {"telescope", file.telescope ? Json(*file.telescope) : Json()},
            {"n_baselines", file.baselines().size()},
            {"n_times", file.times_jd.size()},
            {"first_jd", end_of(file.times_jd, false)},
            {"last_jd", end_of(file.times_jd, true)}};
  if (flagged) json["flagged_fraction"] = *flagged;
  for (const Band& band : file.bands) {
    json["spws"].push_back({{"spw", band.spw},
                            {"n_chan", band.frequencies_hz.size()},
                            {"first_freq_hz", end_of(band.frequencies_hz, false)},
                            {"last_freq_hz", end_of(band.frequencies_hz, true)},
                            {"pols", band.pols}});
  }
  return json;
}

void print_text(const Catalogue& file, std::optional<double> flagged) {
  const auto line = [](const std::string& key, const std::string& text) {
    fmt::print("  {:<10} {}\n", key, text);
  };
  fmt::print("{}\n", file.name);
  line("format", fmt::format("{}, {}", file.format, file.complex ? "complex" : "real"));
  if (file.telescope) line("telescope", *file.telescope);

  std::vector<std::string> baselines;
  for (const Baseline baseline : file.baselines()) baselines.push_back(name_of(baseline));
  if (!baselines.empty()) line("baselines", list_of(baselines, "and"));
  if (baselines.empty()) line("images", std::to_string(file.tracks.size() / file.bands.size()));

  const Axis& times = file.times_jd;
  std::string span;
  if (times.known()) {
    span = fmt::format(", from {} {} to {} {} UTC", utc_date(times.front()),
                       utc_clock(times.front()), utc_date(times.back()), utc_clock(times.back()));
  }
  line("times", std::to_string(times.size()) + span);

  for (const Band& band : file.bands) {
    const Axis& hertz = band.frequencies_hz;
    std::string text = count_of(hertz.size(), "channel");
    if (hertz.known()) {
      text += fmt::format(" from {:.7g} to {:.7g} MHz", hertz.front() / 1e6, hertz.back() / 1e6);
    }
    if (!band.pols.front().empty()) text += fmt::format(", {}", fmt::join(band.pols, " "));
    line(fmt::format("window {}", band.spw), text);
  }
  if (flagged) line("flagged", fmt::format("{:.4g}%", 100 * *flagged));
}

}  // namespace

void commands::info(const Arguments& arguments) {
  Json all;
  for (const Path& path : arguments.files) {
    Observation observation = Observation::open({path}, arguments.open);
    std::optional<double> flagged;
    if (arguments.flags) {
      ProgressLine line("Counting flags");
      flagged = flagged_fraction(observation, std::ref(line));
    }
    const Catalogue& file = *observation.files().front();
    if (arguments.json) all.push_back(to_json(file, flagged));
    if (!arguments.json) print_text(file, flagged);
  }
  if (arguments.json) print_json(all.size() == 1 ? all.front() : all);
}

}  // namespace rfiscope
