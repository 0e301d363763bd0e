#include "observation/waterfall_stream.h"

#include <algorithm>
#include <cstring>

#include "core/host_memory.h"

namespace rfiscope {
namespace {

/// Returns a copy of some waterfalls' weights, or null if each waterfall has only one value.
Buffer<float> varying_weights(const float* weights, const Batch& waterfalls) {
  if (weights == nullptr) return nullptr;
  const std::int64_t each = waterfalls.layout.samples();
  bool vary = false;
  for (const float* own = weights; own != weights + waterfalls.count * each; own += each)
    vary = vary || std::memcmp(own, own + 1, (each - 1) * sizeof(float)) != 0;
  if (!vary) return nullptr;
  auto copy =
      std::reinterpret_pointer_cast<float>(allocate_host(waterfalls.count * each * sizeof(float)));
  std::copy_n(weights, waterfalls.count * each, copy.get());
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
      options_(options),
      reader_(source.observation, source.groups, source.sizes, std::move(progress),
              options.with_label_info) {}

std::optional<WaterfallBatch> WaterfallStream::next() {
  const std::optional<SpectrumRun> run = reader_.next();
  if (!run) return std::nullopt;
  WaterfallBatch batch = describe_waterfalls(source_.observation, run->groups);
  batch.first_group = run->first_group;
  batch.largest = source_.largest;

  const Layout& layout = batch.samples.layout;
  const HostSamples& images = memory_.for_samples(samples_of(run->groups), layout.complex);
  transpose_spectra(run->spectra, layout.shape, batch.samples.count * layout.slices(),
                    images.start());
  batch.samples.values = images.values;
  batch.samples.masks = images.masks;
  batch.weights = varying_weights(run->spectra.weights, batch.samples);
  if (options_.with_label_info) batch.make_label_info(options_.keep_own_flags);
  batch.paint(source_.edits);
  return batch;
}

WaterfallBatch read_group(Observation& observation, WaterfallGroup group, std::optional<int> pol,
                          const Edits& edits, const Progress& progress, StreamOptions options,
                          PassSizes sizes) {
  if (pol && !group.cube) group.pols = {group.pols.at(*pol)};
  return WaterfallStream({observation, edits, sizes, {&group, 1}}, progress, options)
      .next()
      .value();
}

}  // namespace rfiscope
