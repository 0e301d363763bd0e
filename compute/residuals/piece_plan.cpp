#include "residuals/piece_plan.h"

#include <algorithm>

#include "core/waterfall_axes.h"

namespace rfiscope::residuals {
namespace {

/// A fit is worst at a piece's edges, so neighbouring pieces overlap by at least this much.
constexpr int kOverlap = 32;
constexpr int kLongestGap = 10;
constexpr int kMostChannels = 2112;
/// Over a short time, fringes hardly drift.
constexpr int kMostTimes = 528;
/// In total power, what lasts for over half of a piece is taken for the channel's level.
constexpr int kMostTimesOfPower = 2112;

/// A stretch of an axis, and the part of it that it is the best to fit, counted from its start.
struct Stretch {
  Span all;
  Span own;
};

/// Covers an axis with the fewest stretches of one length.
std::vector<Stretch> stretches_of(int length, int longest) {
  const int count = length <= longest ? 1 : divide_up(length - kOverlap, longest - kOverlap);
  const int each = divide_up(length - kOverlap, count) + kOverlap;
  if (count == 1) return {{{0, length}, {0, length}}};
  const auto start = [&](int i) {
    return static_cast<int>(std::int64_t{length - each} * i / (count - 1));
  };
  const auto border = [&](int i) {
    return i == 0 ? 0 : i == count ? length : (start(i - 1) + each + start(i)) / 2;
  };
  std::vector<Stretch> stretches(count);
  for (int i = 0; i < count; ++i)
    stretches[i] = {{start(i), each}, {border(i) - start(i), border(i + 1) - border(i)}};
  return stretches;
}

void add_slots(const WaterfallAxes* axes, Span scan, std::vector<int>& time_of_slot) {
  for (int time = scan.first; time < scan.end(); ++time) {
    if (axes != nullptr && time > scan.first) {
      const double steps = axes->times_jd.step_to(time) / axes->times_jd.spacing();
      time_of_slot.insert(time_of_slot.end(),
                          std::lround(std::clamp<double>(steps - 1, 0, kLongestGap)), -1);
    }
    time_of_slot.push_back(time);
  }
}

}  // namespace

void plan_pieces(const PipelineBatch& batch, int image, bool total_power,
                 std::vector<PlannedPiece>& pieces, std::vector<int>& time_of_slot) {
  std::vector<int> ends = batch.state.info.scan_starts;
  ends.push_back(batch.shape().cols);
  const WaterfallAxes* axes = batch.state.info.uneven[kColAxis] ? batch.axes_of(image) : nullptr;
  for (int first = 0; const int end : ends) {
    const auto first_slot = static_cast<int>(time_of_slot.size());
    add_slots(axes, {first, end - first}, time_of_slot);
    first = end;
    const int slots = static_cast<int>(time_of_slot.size()) - first_slot;
    for (const Stretch& times : stretches_of(slots, total_power ? kMostTimesOfPower : kMostTimes)) {
      const int widest = std::min(kMostChannels, kMostPieceSamples / times.all.count);
      for (const Stretch& band : stretches_of(batch.shape().rows, widest)) {
        pieces.push_back(
            {{image, band.all.first, first_slot + times.all.first, times.own, band.own},
             {times.all.count, band.all.count}});
      }
    }
  }
}

}  // namespace rfiscope::residuals
