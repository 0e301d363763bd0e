// `rfiscope info`: prints what files hold, as text or JSON.

#include <fmt/ranges.h>

#include "app/commands.h"
#include "app/console.h"
#include "app/json.h"
#include "app/system_report.h"
#include "core/text.h"
#include "flags/sidecars.h"
#include "observation/selection/filter.h"
#include "observation/waterfall_stream.h"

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
  if (file.time_scale.kind != TimeScale::Kind::utc) json["time_scale"] = file.time_scale.name();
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

void print_text(const Catalogue& file, std::optional<double> flagged, const Path& sidecar) {
  const auto line = [](const std::string& key, const std::string& text) {
    fmt::print("  {:<10} {}\n", key, text);
  };
  fmt::print("{}\n", file.name);
  line("format", fmt::format("{}, {}", file.format, file.complex ? "complex" : "real"));
  if (file.telescope) line("telescope", printable(*file.telescope));

  const auto list = [&](const char* key, const std::vector<std::string>& words) {
    if (!words.empty()) line(key, list_of(words, "and"));
  };
  if (!file.columns.empty())
    line("columns",
         fmt::format("{} (read){}{}", file.columns.front(), file.columns.size() > 1 ? ", " : "",
                     fmt::join(std::span(file.columns).subspan(1), ", ")));
  list("antennas", numbers_with_names(antennas_of(std::array{&file})));
  std::vector<std::string> words;
  for (const Baseline baseline : file.baselines()) words.push_back(name_of(baseline));
  list("baselines", std::exchange(words, {}));
  for (const auto& [index, variant] : file.variants) {
    if (!variant.name.empty()) words.push_back(variant.name);
  }
  list("variants", std::exchange(words, {}));
  if (!file.times_jd.known()) line("images", std::to_string(file.tracks.size()));
  if (file.fields.empty() && !file.source.empty()) line("source", printable(file.source));
  list("fields", numbers_with_names(file.fields));
  for (const int scan : file.scans) words.push_back(std::to_string(scan));
  list("scans", words);

  const Axis& times = file.times_jd;
  line("times", std::to_string(times.size()) +
                    (times.known() ? ", " + describe_times(file.utc_range()) : ""));
  for (const Band& band : file.bands) {
    std::string text = describe(band);
    if (!band.pols.front().empty()) text += fmt::format(", {}", fmt::join(band.pols, " "));
    line(fmt::format("window {}", band.spw), text);
  }
  if (flagged) line("flagged", fmt::format("{:.4g}%", 100 * *flagged));
  if (std::error_code missing; exists(sidecar, missing))
    line("painted", sidecar.filename().string());
}

}  // namespace

void commands::info(const Arguments& arguments) {
  if (arguments.system) return print_system_report(arguments.json);
  if (arguments.input.files.empty())
    throw UsageError("FILE is required; see 'rfiscope info --help'.");
  Json all;
  for (const Path& path : arguments.input.files) {
    Observation observation = open_observation({.files = {path},
                                                .format = arguments.input.format,
                                                .memory = arguments.input.memory,
                                                .index_only = !arguments.flags});
    std::optional<double> flagged;
    if (arguments.flags) {
      ProgressLine line("Counting flags");
      flagged =
          flagged_fraction(observation, Memory::within(arguments.input.memory), std::ref(line));
    }
    const Catalogue& file = *observation.files().front();
    if (arguments.json) all.push_back(to_json(file, flagged));
    if (!arguments.json) print_text(file, flagged, sidecars_of(observation.input()).front());
  }
  if (arguments.json) print_json(all.size() == 1 ? all.front() : all);
}

}  // namespace rfiscope
