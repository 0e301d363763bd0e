// `rfiscope flag`: runs the flaggers and saves or scores their flags, or restores the old flags.

#include "app/commands.h"
#include "app/console.h"
#include "app/json.h"
#include "core/text.h"
#include "flags/restore.h"
#include "workflows/flagging.h"

namespace rfiscope {
namespace {

void check_usage(const Arguments& arguments) {
  const std::array ways{!arguments.output.empty(), arguments.in_place, arguments.restore};
  const auto chosen = std::ranges::count(ways, true);
  if (chosen > 1) throw UsageError("-o, --in-place and --restore exclude each other; give one.");
  if (chosen == 0 && !arguments.score)
    throw UsageError("Say what to do with the flags: -o FILE, --in-place or --score.");
  if ((arguments.in_place || arguments.restore) && arguments.input.files.empty())
    throw UsageError("--in-place and --restore need a file.");
  if (arguments.inference && !arguments.predictions)
    throw UsageError("--inference would leave out the flaggers; flag without it.");
  const bool says_more = arguments.score || arguments.json || arguments.pipeline ||
                         arguments.edits || arguments.predictions || !arguments.settings.empty() ||
                         !arguments.input.labels.empty() ||
                         arguments.input.selection != Selection();
  if (arguments.restore && says_more)
    throw UsageError("--restore undoes all of the last run; give it only the files.");
}

void restore(const Input& input) {
  const std::vector<std::string> lines = with_progress("Restoring", [&](const Progress& progress) {
    return restore_flags(input.files, input.format, progress);
  });
  fmt::print("{}\n", fmt::join(lines, "\n"));
}

/// Each table is an object of columns, as pandas.DataFrame takes it.
Json to_json(const OccupancyTables& tables) {
  const auto add_row = [](Json& table, const Json& row) {
    for (const auto& [column, cell] : row.items()) table[column].push_back(cell);
  };
  Json json{{"by_channel", {}},
            {"by_antenna", {{"antenna", Json::array()}, {"flagged_fraction", Json::array()}}},
            {"by_time", {}}};
  for (const auto& [channel, occupancy] : tables.channels) {
    add_row(json["by_channel"], {{"spw", channel.spw},
                                 {"channel", channel.number},
                                 {"frequency_hz", channel.frequency_hz.value_or(NAN)},
                                 {"flagged_fraction", occupancy.share()}});
  }
  for (const auto& [antenna, occupancy] : tables.antennas)
    add_row(json["by_antenna"], {{"antenna", antenna}, {"flagged_fraction", occupancy.share()}});
  for (const auto& [time, occupancy] : tables.times) {
    add_row(json["by_time"], {{"time_jd", time.is_date ? static_cast<double>(time.value) : NAN},
                              {"flagged_fraction", occupancy.share()}});
  }
  return json;
}

Json to_json(const FlagReport& report) {
  Json json{{"waterfalls", report.waterfalls},
            {"flagged_fraction", report.flagged_share},
            {"outlier_ratio", report.noise_likeness.tail()},
            {"streak_ratio", report.noise_likeness.run_tail()}};
  json.update(to_json(report.occupancies.value()));
  if (!report.score) return json;
  const Score& score = *report.score;
  json.update({{"precision", score.precision()},
               {"recall", score.recall()},
               {"f1", score.f1()},
               {"iou", score.iou()},
               {"false_flag_rate", score.false_flag_rate()},
               {"hits", score.hits},
               {"misses", score.misses},
               {"false_flags", score.false_flags},
               {"clean", score.clean},
               {"recall_by_strength", Json::array()}});
  for (std::size_t level = 1; level < kStrengthNames.size(); ++level) {
    json["recall_by_strength"].push_back({{"sigma", kStrengthNames[level]},
                                          {"samples", score.by_strength[level].samples},
                                          {"recall", score.recall_at(level)}});
  }
  return json;
}

}  // namespace

void commands::flag(const Arguments& arguments) {
  check_usage(arguments);
  if (arguments.restore) {
    restore(arguments.input);
    return;
  }
  const Pipeline pipeline = arguments.load_pipeline();
  FlagOptions options{.existing = arguments.existing,
                      .in_place = arguments.in_place,
                      .scored = arguments.score,
                      .with_occupancies = arguments.json,
                      .flags_invalid = arguments.apply.empty(),
                      .predictions = arguments.predictions};
  if (!arguments.output.empty()) {
    arguments.require_distinct_output();
    options.output = arguments.output;
  }
  Input input = arguments.input;
  if (!arguments.apply.empty()) input.labels = arguments.apply;
  Observation observation = open_observation(input);
  options.edits = open_edits(arguments, observation);
  const std::unique_ptr<Backend> backend = make_backend(arguments.device);
  options.memory = Memory::within(arguments.input.memory);
  const FlagReport report =
      with_progress("Flagging with " + backend->name(), [&](const Progress& progress) {
        return flag_observation(observation, pipeline, *backend, options, progress);
      });

  for (const std::string& warning : report.warnings) warn(warning);
  if (report.score && report.score->hits + report.score->misses == 0)
    warn(
        "There are no true labels, so every flag counts as false; give some with --labels, or add "
        "an inject stage.");
  if (arguments.json) {
    print_json(to_json(report));
    return;
  }
  fmt::print("{}\n", report.summary(options));
  if (report.score) {
    fmt::print("{}\n", fmt::join(report.score->figures(), ", "));
    if (const auto recalls = report.score->recalls(); !recalls.empty())
      fmt::print("recall by strength: {}\n", fmt::join(recalls, ", "));
  }
  fmt::print("In the residual, {}.\n", report.noise_likeness.in_words());
}

}  // namespace rfiscope
