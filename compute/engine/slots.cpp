#include "engine/slots.h"

#include <algorithm>
#include <numeric>

namespace rfiscope {

std::vector<std::int64_t> slots_by_lot(const std::vector<std::int64_t>& lots, bool shuffle,
                                       std::optional<std::int64_t> most) {
  std::vector<std::int64_t> order(lots.size());
  std::iota(order.begin(), order.end(), 0);
  if (shuffle || most)
    std::ranges::sort(order, {}, [&](std::int64_t image) { return std::pair(lots[image], image); });
  order.resize(std::min(std::ssize(order), most.value_or(INT64_MAX)));
  if (!shuffle) std::ranges::sort(order);
  std::vector<std::int64_t> slots(lots.size(), -1);
  for (std::int64_t slot = 0; const std::int64_t image : order) slots[image] = slot++;
  return slots;
}

}  // namespace rfiscope
