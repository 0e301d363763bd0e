#include "bench/bench.h"
#include "engine/passes.h"

namespace rfiscope::bench {

double first_waterfall_ms(const Path& file, const std::string& baseline) {
  return milliseconds_of([&] {
    Observation observation(Input{.files = {file}, .selection = {.baseline = baseline}});
    observation.read(observation.groups().front(), 0);
  });
}

double pass_ms(const Path& file) {
  return milliseconds_of([&] {
    Observation observation(Input{.files = {file}});
    for_each_waterfall(observation, PassSizes::within(Memory::within(kDefaultMemory)),
                       ignore_progress, [](auto&&... /*unused*/) {});
  });
}

}  // namespace rfiscope::bench
