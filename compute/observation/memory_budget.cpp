#include "observation/memory_budget.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/host_memory.h"
#include "core/text.h"

namespace rfiscope {

std::int64_t Memory::batch_bytes() const {
  // The upper limit is enough for the GPU to run at full speed.
  return std::clamp(left / 64, kMegabyte, 32 * kMegabyte);
}

std::int64_t Memory::reserve_bytes() const {
  // Covers the input batch, the stages' results, some idle blocks and the writer's copies.
  constexpr std::int64_t kBatchesAtOnce = 12;
  constexpr std::int64_t kLibraryBytes = 24 * kMegabyte;
  return kBatchesAtOnce * batch_bytes() + kLibraryBytes;
}

Memory Memory::within(std::int64_t limit) {
  return {limit, limit - resident_bytes()};
}

std::int64_t parse_memory(const std::string& text) {
  constexpr double kLeastMemory = 100 * kMegabyte;
  static const std::map<std::string, double> units{{"m", 1e6},  {"mb", 1e6},  {"mib", 0x1p20},
                                                   {"g", 1e9},  {"gb", 1e9},  {"gib", 0x1p30},
                                                   {"t", 1e12}, {"tb", 1e12}, {"tib", 0x1p40}};
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = parse_number(trimmed(text.substr(0, digits)));
  const auto unit = units.find(lower_case(trimmed(text.substr(digits))));
  const double bytes = number && unit != units.end() ? *number * unit->second : 0;
  if (bytes < kLeastMemory || bytes > 1e15) {
    throw UsageError("--memory is '{}'; expected a size of {} or more with its unit, such as 8GB.",
                     text, size_in_words(kLeastMemory));
  }
  return static_cast<std::int64_t>(bytes);
}

PassSizes PassSizes::within(Memory memory, std::int64_t working_bytes) {
  return {std::max(memory.left - memory.reserve_bytes() - working_bytes, kMegabyte),
          memory.batch_bytes()};
}

std::int64_t bytes_in_pass(const WaterfallGroup& group) {
  const int products = group.pols.front().terms.empty() ? 1 : 2;
  return (group.layout().bytes() +
          kBytesPerSpectrum * (group.times_jd.size() + std::ssize(group.segments))) *
         std::ssize(group.pols) * products;
}

std::string how_to_select_less(const WaterfallGroup& group) {
  std::vector<std::string> options;
  if (group.times_jd.size() > 1)
    options.emplace_back(group.times_jd.known() ? "--time" : "--time (as in 0-999int)");
  if (group.channels.count > 1)
    options.emplace_back(group.times_jd.known() ? "--freq" : "--freq (as in 0-999ch)");
  if (group.pols.size() > 1) options.emplace_back("--pol");
  return "select less with " + list_of(options, "or");
}

}  // namespace rfiscope
