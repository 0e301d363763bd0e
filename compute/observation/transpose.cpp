#include "observation/transpose.h"

#include <algorithm>
#include <cstring>

#include "core/host_memory.h"
#include "core/threads.h"

namespace rfiscope {
namespace {

constexpr int kChannelsAtOnce = 32;
constexpr int kTimesAtOnce = 128;

template <std::size_t kBytes>
void transpose_band(const void* source, Shape shape, Span channels, void* target) {
  const auto* from = static_cast<const std::byte*>(source);
  auto* to = static_cast<std::byte*>(target);
  // Spectra a power of two apart would evict each other from the cache, so they are copied first.
  std::array<std::array<std::byte, kChannelsAtOnce * kBytes>, kTimesAtOnce> tile;  // NOLINT(*-init)
  for (int first = 0; first < shape.cols; first += kTimesAtOnce) {
    const int times = std::min(kTimesAtOnce, shape.cols - first);
    for (int time = 0; time < times; ++time) {
      std::memcpy(tile[time].data(),
                  from + shape.transposed().offset({first + time, channels.first}) * kBytes,
                  channels.count * kBytes);
    }
    const int next = first + times;
    const std::size_t lines = divide_up(channels.count * kBytes, kCacheLine);
    for (int channel = 0; channel < channels.count; ++channel) {
      // The hardware prefetcher does not predict the jumps from one spectrum to the next.
      for (int time = next + channel; time < std::min(next + kTimesAtOnce, shape.cols);
           time += kChannelsAtOnce) {
        const std::byte* ahead = from + shape.transposed().offset({time, channels.first}) * kBytes;
        for (std::size_t line = 0; line < lines; ++line)
          __builtin_prefetch(ahead + line * kCacheLine);
      }
      std::byte* row = to + shape.offset({channels.first + channel, first}) * kBytes;
#pragma GCC unroll 8
      for (int time = 0; time < times; ++time)
        std::memcpy(row + time * kBytes, &tile[time][channel * kBytes], kBytes);
    }
  }
}

}  // namespace

HostSamples::HostSamples(std::int64_t samples, bool is_complex)
    : values(std::reinterpret_pointer_cast<float>(allocate_host(samples * (is_complex ? 8 : 4)))),
      masks(std::reinterpret_pointer_cast<MaskBits>(allocate_host(samples))),
      complex(is_complex) {}

void transpose_spectra(Destination spectra, Shape shape, int waterfalls, Destination images) {
  const std::int64_t bands = divide_up(shape.rows, kChannelsAtOnce);
#pragma omp parallel for num_threads(thread_count()) if (waterfalls * shape.samples() > 65536)
  for (std::int64_t index = 0; index < waterfalls * bands; ++index) {
    const Destination from = spectra.from(index / bands * shape.samples());
    const Destination to = images.from(index / bands * shape.samples());
    const auto first = static_cast<int>(index % bands * kChannelsAtOnce);
    const Span channels{first, std::min(kChannelsAtOnce, shape.rows - first)};
    (from.complex ? transpose_band<8> : transpose_band<4>)(from.values, shape, channels, to.values);
    transpose_band<1>(from.masks, shape, channels, to.masks);
  }
}

}  // namespace rfiscope
