#include "observation/waterfall_stream.h"

#include <algorithm>
#include <cstring>

#include "core/threads.h"
#include "observation/transpose.h"

namespace rfiscope {
namespace {

/// Whether any waterfall has more than one value among its weights.
bool weights_vary(const float* weights, const Batch& waterfalls) {
  const std::int64_t each = waterfalls.layout.samples();
  std::atomic<bool> vary = false;
  for_each_task(waterfalls.count, true, [&](std::int64_t waterfall) {
    const float* own = weights + waterfall * each;
    if (!vary && std::memcmp(own, own + 1, (each - 1) * sizeof(float)) != 0) vary = true;
  });
  return vary;
}

/// Limits the batches, so that each is still in the processor's cache when the next step reads it.
PassSizes within_cache(PassSizes sizes) {
  constexpr std::int64_t kBytesPerThread = 4 * kMegabyte;
  sizes.batch_bytes = std::min(sizes.batch_bytes, kBytesPerThread * thread_count());
  return sizes;
}

Buffer<float> copy_of(const Buffer<float>& numbers, std::int64_t count) {
  auto copy = std::reinterpret_pointer_cast<float>(allocate_host(count * sizeof(float)));
  std::copy_n(numbers.get(), count, copy.get());
  return copy;
}

}  // namespace

WaterfallBatch describe_waterfalls(const Observation& observation,
                                   std::span<const WaterfallGroup> groups) {
  WaterfallBatch batch{.groups = {groups.begin(), groups.end()},
                       .largest = observation.largest(),
                       .info = groups.front().info(),
                       .files = observation.file_names()};
  for (const WaterfallGroup& group : groups) {
    for (int pol = 0; pol < group.images(); ++pol)
      batch.identities.push_back(observation.identity_of(group, pol));
  }
  batch.samples = {groups.front().image_layout(), static_cast<int>(batch.identities.size())};
  return batch;
}

WaterfallStream::WaterfallStream(const WaterfallSource& source, Progress progress,
                                 StreamOptions options)
    : source_(source),
      options_(std::move(options)),
      reader_(source.observation, source.groups,
              options_.keep_spectra ? source.sizes : within_cache(source.sizes),
              std::move(progress), options_.with_label_info, options_.allocate_passes) {}

std::optional<WaterfallBatch> WaterfallStream::next() {
  const std::optional<SpectrumRun> run = reader_.next();
  if (!run) return std::nullopt;
  WaterfallBatch batch = describe_waterfalls(source_.observation, run->groups);
  batch.first_group = run->first_group;
  batch.largest = source_.largest;

  const Layout& layout = batch.samples.layout;
  const HostSamples& spectra = run->spectra;
  if (spectra.weights && weights_vary(spectra.weights.get(), batch.samples))
    batch.weights = spectra.weights;
  if (options_.keep_spectra && !options_.with_label_info && source_.edits.empty() &&
      layout.depth == 0) {
    batch.spectra = {{layout.shape.transposed(), 1, layout.complex},
                     batch.samples.count,
                     spectra.values,
                     spectra.masks};
    return batch;
  }

  if (batch.weights) batch.weights = copy_of(batch.weights, samples_of(run->groups));
  const HostSamples& images = memory_.for_samples(samples_of(run->groups), layout.complex);
  transpose_spectra(spectra.start(), layout.shape, batch.samples.count * layout.slices(),
                    images.start());
  batch.samples.values = images.values;
  batch.samples.masks = images.masks;
  if (options_.with_label_info) batch.make_label_info(options_.keep_own_flags);
  batch.paint(source_.edits);
  return batch;
}

WaterfallBatch read_group(Observation& observation, WaterfallGroup group, std::optional<int> pol,
                          const Edits& edits, const Progress& progress, StreamOptions options,
                          PassSizes sizes) {
  if (pol && !group.cube) group.pols = {group.pols.at(*pol)};
  return WaterfallStream({observation, edits, sizes, {&group, 1}}, progress, std::move(options))
      .next()
      .value();
}

}  // namespace rfiscope
