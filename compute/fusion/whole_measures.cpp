#include "fusion/whole_measures.h"

#include <algorithm>
#include <stdexcept>

namespace rfiscope {

std::shared_ptr<const std::any> WholeMeasures::get(const Pipeline& pipeline, int stage,
                                                   const std::string& name, int pols,
                                                   const Measure& measure) {
  // More than any one pipeline needs. Only the window, where pipelines come and go, gets so far.
  constexpr std::size_t kMostEntries = 1024;
  const auto stages = std::span(pipeline.stages).first(stage + 1);
  for (const Entry& entry : entries_) {
    if (entry.name == name && entry.pols == pols && entry.stages.seed == pipeline.seed &&
        std::ranges::equal(entry.stages.stages, stages))
      return entry.result;
  }
  if (!runner)
    throw std::logic_error("The waterfall has not been measured for " + stages.back().name);

  Pipeline earlier = pipeline;
  earlier.stages.resize(stage);
  auto result = std::make_shared<const std::any>(
      measure([&](const TileVisitor& visitor) { runner(earlier, pols, visitor); }));
  earlier.stages.push_back(stages.back());
  entries_.push_front({std::move(earlier), name, pols, result});
  if (entries_.size() > kMostEntries) entries_.pop_back();
  return result;
}

}  // namespace rfiscope
