#include "engine/memory.h"

#include <algorithm>

#include "core/host_memory.h"
#include "core/text.h"
#include "stages/stages.h"

namespace rfiscope {
namespace {

constexpr std::int64_t kLeastMemory = 100 * kMegabyte;
// What the engine needs to keep track of each image.
constexpr std::int64_t kBytesPerImage = 400;
// Besides the pass there are the batch, its descendants, some idle blocks and the writer's copies.
constexpr std::int64_t kBatchesAtOnce = 12;
constexpr std::int64_t kLibraryBytes = 24 * kMegabyte;

std::int64_t batch_bytes_for(Memory memory) {
  // The most is enough for the GPU to run at full speed.
  return std::clamp(memory.left / 64, kMegabyte, 32 * kMegabyte);
}

std::int64_t reserve_for(Memory memory) {
  return kBatchesAtOnce * batch_bytes_for(memory) + kLibraryBytes;
}

std::string in_words(std::int64_t bytes) {
  return size_in_words(static_cast<double>(bytes));
}

}  // namespace

Memory Memory::within(std::int64_t limit) {
  return {limit, limit - resident_bytes()};
}

std::int64_t parse_memory(const std::string& text) {
  static const std::map<std::string, double> units{{"m", 1e6},  {"mb", 1e6},  {"mib", 0x1p20},
                                                   {"g", 1e9},  {"gb", 1e9},  {"gib", 0x1p30},
                                                   {"t", 1e12}, {"tb", 1e12}, {"tib", 0x1p40}};
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = parse_number(trimmed(text.substr(0, digits)));
  const auto unit = units.find(lower_case(trimmed(text.substr(digits))));
  const double bytes = number && unit != units.end() ? *number * unit->second : 0;
  if (bytes < kLeastMemory || bytes > 1e15) {
    throw UsageError("--memory is '{}'; expected a size of {} or more with its unit, such as 8GB.",
                     text, in_words(kLeastMemory));
  }
  return static_cast<std::int64_t>(bytes);
}

PassSizes PassSizes::within(Memory memory, std::int64_t working_bytes) {
  return {std::max(memory.left - reserve_for(memory) - working_bytes, kMegabyte),
          batch_bytes_for(memory)};
}

std::int64_t bytes_in_pass(const Group& group) {
  return (group.layout().bytes() +
          kBytesPerSpectrum * (group.times_jd.size() + std::ssize(group.segments))) *
         std::ssize(group.pols);
}

std::string how_to_select_less(const Group& group) {
  std::vector<std::string> options;
  if (group.times_jd.size() > 1)
    options.emplace_back(group.times_jd.known() ? "--time" : "--time (as in 0-999int)");
  if (group.channels.count > 1)
    options.emplace_back(group.times_jd.known() ? "--freq" : "--freq (as in 0-999ch)");
  if (group.pols.size() > 1) options.emplace_back("--pol");
  return "select less with " + list_of(options, "or");
}

PassSizes plan_memory(const Observation& observation, const Pipeline& pipeline, Backend& backend,
                      Memory memory, int images_held) {
  const auto samples_of = [](const Group& group) { return group.image_layout().samples(); };
  const auto weight_of = [](const Group& group) {
    return static_cast<double>(group.layout().shape.samples()) *
           static_cast<double>(group.pols.size());
  };
  const auto refuse = [&](const Group& group, const std::string& excess,
                          const std::string& other_mend) {
    const Shape shape = group.layout().shape;
    throw Error("{}{} has {} of {} x {} samples, {}; {}{}.",
                group.baseline.known() ? name_of(group) + " of " : "",
                observation.name_of_files(group), count_of(std::ssize(group.pols), "waterfall"),
                shape.rows, shape.cols, excess, how_to_select_less(group), other_mend);
  };
  const Group& widest = *std::ranges::max_element(observation.groups(), {}, samples_of);
  if (samples_of(widest) > kMostSamples)
    refuse(widest, fmt::format("and one may have {} at most", kMostSamples), "");

  const Group& heaviest = *std::ranges::max_element(observation.groups(), {}, weight_of);
  const Plan plan = plan_waterfall(pipeline, widest.image_layout(), observation.largest());
  const std::int64_t batch = heaviest.layout().bytes() * std::ssize(heaviest.pols);
  // A quantile ranks a copy of the amplitudes.
  const std::int64_t made =
      plan.history.made_bytes + plan.layouts.front().bytes() + 4 * samples_of(widest) +
      (combining_stages(pipeline) > 0 ? batch * (1 + combining_stages(pipeline)) : 0);
  const std::int64_t working =
      batch + kBytesPerImage * plan.images * heaviest.images() +
      (backend.uses_host_memory() ? made : plan.layouts.front().bytes()) +
      images_held * (plan.layouts.front().bytes() + plan.layouts.front().samples());
  const std::int64_t shortfall =
      bytes_in_pass(heaviest) + working + reserve_for(memory) - memory.left;
  if (shortfall > 0) {
    // The reserve grows with the limit.
    const std::int64_t needed =
        memory.limit + shortfall +
        std::min(shortfall / 4, reserve_for({.left = INT64_MAX}) - reserve_for(memory));
    const std::int64_t megabytes = round_up(needed / kMegabyte + 10, std::int64_t{100});
    for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
      const Layout& made_by = plan.stage_inputs[stage + 1].layout;
      if (made_by.bytes() < std::max(shortfall / 4, 8 * batch)) continue;
      throw StageError(
          notice_on(pipeline, stage,
                    fmt::format("its images of {} do not fit in {} of memory; make them smaller, "
                                "or pass --memory {}MB.",
                                describe(made_by), in_words(memory.limit), megabytes)));
    }
    if (kBytesPerImage * plan.images > std::max(shortfall / 2, batch))
      throw Error(
          "The pipeline makes {} images of a waterfall, too many for {} of memory; make fewer, or "
          "pass --memory {}MB.",
          plan.images, in_words(memory.limit), megabytes);
    refuse(heaviest, fmt::format("for which {} of memory are too little", in_words(memory.limit)),
           fmt::format(", or pass --memory {}MB", megabytes));
  }
  if (batch + made > backend.free_bytes()) {
    refuse(heaviest,
           fmt::format("which need {} where the GPU has {} free", in_words(batch + made),
                       in_words(backend.free_bytes())),
           ", or use --device cpu");
  }

  const PassSizes sizes = PassSizes::within(memory, working);
  if (backend.uses_host_memory()) backend.set_batch_bytes(sizes.batch_bytes);
  return sizes;
}

}  // namespace rfiscope
