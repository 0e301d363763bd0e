#include "engine/passes.h"

#include <algorithm>

namespace rfiscope {
namespace {

// Enough for the GPU to run at full speed, and little beside a pass.
constexpr std::int64_t kBatchBytes = std::int64_t{32} << 20U;
// What the readers need to keep track of each spectrum.
constexpr std::int64_t kBytesPerSpectrum = 96;
constexpr double kReadingShare = 0.3;

std::int64_t bytes_of(const Group& group) {
  return (group.layout().bytes() + kBytesPerSpectrum * group.times_jd.size()) *
         std::ssize(group.pols);
}

/// Divides groups into runs of `most_bytes`, or of one group where that is more.
std::vector<Span> runs_of(std::span<const Group> groups, Span all, std::int64_t most_bytes,
                          bool alike) {
  std::vector<Span> runs;
  std::int64_t bytes = 0;
  for (int i = all.first; i < all.end(); ++i) {
    bytes += bytes_of(groups[i]);
    if (runs.empty() || bytes > most_bytes ||
        (alike && groups[i].layout() != groups[i - 1].layout())) {
      runs.push_back({i, 0});
      bytes = bytes_of(groups[i]);
    }
    ++runs.back().count;
  }
  return runs;
}

std::vector<WaterfallId> waterfalls_of(std::span<const Group> groups, Span run) {
  std::vector<WaterfallId> waterfalls;
  for (int group = run.first; group < run.end(); ++group) {
    for (int pol = 0; pol < std::ssize(groups[group].pols); ++pol)
      waterfalls.push_back({group, pol});
  }
  return waterfalls;
}

Progress share_of(const Progress& progress, Span part, Span whole) {
  const double count = whole.count;
  return part_of(progress, (part.first - whole.first) / count, (part.end() - whole.first) / count);
}

}  // namespace

void for_each_waterfall(Observation& observation, std::int64_t pass_bytes, const Progress& progress,
                        const WaterfallSink& sink) {
  const std::vector<Group>& groups = observation.groups();
  const Span all{0, static_cast<int>(groups.size())};
  for (const Span pass : runs_of(groups, all, pass_bytes, false)) {
    const Progress in_pass = share_of(progress, pass, all);
    const Progress in_work = part_of(in_pass, kReadingShare, 1);
    const std::vector<Image> images =
        observation.read(waterfalls_of(groups, pass), part_of(in_pass, 0, kReadingShare));
    std::span<const Image> left = images;
    for (const Span batch : runs_of(groups, pass, kBatchBytes, true)) {
      const std::vector<WaterfallId> waterfalls = waterfalls_of(groups, batch);
      sink(waterfalls, left.first(waterfalls.size()), share_of(in_work, batch, pass));
      left = left.subspan(waterfalls.size());
    }
  }
  progress(1);
}

double flagged_fraction(Observation& observation, const Progress& progress) {
  std::int64_t flagged = 0;
  std::int64_t samples = 0;
  const auto count = [&](auto /*waterfalls*/, std::span<const Image> images, const Progress&) {
    for (const Image& image : images) {
      flagged += std::ranges::count_if(image.marks, [](Mark mark) { return mark & kLabelled; });
      samples += std::ssize(image.marks);
    }
  };
  for_each_waterfall(observation, kDefaultPassBytes, progress, count);
  return static_cast<double>(flagged) / static_cast<double>(samples);
}

}  // namespace rfiscope
