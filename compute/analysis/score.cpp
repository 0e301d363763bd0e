#include "analysis/score.h"

#include <fmt/format.h>

#include "primitives/sums.h"

namespace rfiscope {

void Score::add(PipelineBatch& batch) {
  const MaskBits* masks = batch.pixels.resolve().masks.get();
  const std::int64_t samples = batch.count() * batch.layout().samples();
  for (unsigned value = 0; const unsigned long long tallied :
                           tally(batch.backend(), masks, batch.label_info.get(), samples)) {
    const unsigned info = value++;
    const auto count = static_cast<std::int64_t>(tallied);
    const bool found = (info & kFound) != 0;
    if (count == 0 || (info & (kPainted | kUnscored)) != 0) continue;
    if ((info & kTrue) == 0) {
      (found ? false_flags : clean) += count;
      continue;
    }
    (found ? hits : misses) += count;
    Class& strength = by_strength.at(info >> kStrengthShift);
    strength.samples += count;
    strength.found += found ? count : 0;
  }
}

std::vector<std::string> Score::figures() const {
  std::vector<std::string> all;
  const auto add = [&](const char* name, double value) {
    all.push_back(
        fmt::format("{} {}", name, std::isnan(value) ? "–" : fmt::format("{:.3f}", value)));
  };
  add("precision", precision());
  add("recall", recall());
  add("F1", f1());
  add("IoU", iou());
  all.push_back(std::isnan(false_flag_rate())
                    ? "false flags –"
                    : fmt::format("false flags {:.2f}%", 100 * false_flag_rate()));
  return all;
}

std::vector<std::string> Score::recalls() const {
  std::vector<std::string> all;
  for (std::size_t level = 1; level < by_strength.size(); ++level) {
    if (by_strength[level].samples > 0)
      all.push_back(fmt::format("{}σ {:.2f}", kStrengthNames[level], recall_at(level)));
  }
  return all;
}

}  // namespace rfiscope
