#include "workflows/forecast.h"

#include "engine/first_pass.h"
#include "observation/group_sampling.h"
#include "observation/waterfall_stream.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kSamplesToForecastFrom = 1 << 24;

struct Counts {
  double samples = 0;
  double valid = 0;
  double labelled = 0;

  void add(PipelineBatch& batch) {
    const auto each = static_cast<double>(batch.layout().samples());
    for (const MaskCounts& image : batch.pixels.count_masks()) {
      samples += each;
      valid += each - image.invalid;
      labelled += image.labelled;
    }
  }
};

}  // namespace

std::string forecast_shares(Observation& observation, const Pipeline& pipeline, Backend& backend,
                            const ExportOptions& options, const Progress& progress) {
  const PassSizes sizes = plan_memory(observation, pipeline, backend, options.memory, 1);
  const ExportPlan plan =
      plan_export(observation, observation.groups(), pipeline, options.recipe, options.edits);
  std::string text;
  for (std::size_t index = 0; const PartPlan& part : plan.parts) {
    const WaterfallSource split{observation, options.edits, sizes, part.split, plan.largest};
    const std::vector<WaterfallGroup> sample = sample_groups(part.split, kSamplesToForecastFrom);
    Counts counts;
    runner_for(split.narrowed(sample), backend, kSamplesToForecastFrom)(
        run_first_passes(part.pipeline, split, backend, progress),
        [&](PipelineBatch& images) { counts.add(images); }, progress);
    const std::string& name = plan.header.parts[index++].name;
    text += fmt::format(
        "{}{}{:.3g}% of the samples{} are valid, and {:.3g}% of those are labelled.",
        text.empty() ? "" : "\n",
        sample.size() < part.split.size() || sizes.in_tiles ? "About " : "",
        100 * counts.valid / std::max(1.0, counts.samples), name.empty() ? "" : " in " + name,
        100 * counts.labelled / std::max(1.0, counts.valid));
  }
  return text;
}

}  // namespace rfiscope
