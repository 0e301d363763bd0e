#include "app/flag_json.h"

namespace rfiscope {
namespace {

/// A table is an object of columns, as pandas.DataFrame takes it.
void add_row(Json& table, const Json& row) {
  for (const auto& [column, cell] : row.items()) table[column].push_back(cell);
}

Json to_json(const OccupancyTables& tables) {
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

}  // namespace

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
  if (!report.curve) return json;
  json["average_precision"] = report.curve->average_precision();
  for (int step = 1; step < PrecisionRecall::kSteps; ++step) {
    const Score point = report.curve->at(step);
    add_row(json["precision_recall"], {{"threshold", PrecisionRecall::threshold_of(step)},
                                       {"precision", point.precision()},
                                       {"recall", point.recall()}});
  }
  return json;
}

}  // namespace rfiscope
