#include "flags/flag_spool.h"

#include "core/threads.h"

namespace rfiscope {
namespace {

std::int64_t pitch_of(const WaterfallGroup& group) {
  return divide_up(group.channels.count, 8);
}

std::vector<std::int64_t> starts_of(std::span<const WaterfallGroup> groups) {
  std::vector<std::int64_t> starts{0};
  for (const WaterfallGroup& group : groups)
    starts.push_back(starts.back() +
                     pitch_of(group) * group.times_jd.size() * std::ssize(group.pols));
  return starts;
}

}  // namespace

FlagSpool::FlagSpool(const Path& beside, std::span<const WaterfallGroup> groups)
    : groups_(groups),
      starts_(starts_of(groups)),
      file_(beside, IfExists::replace),
      bytes_(file_, starts_.back()) {
  // Unlink the file now, so that not even a kill leaves it behind. The mapping keeps it alive.
  std::filesystem::remove(file_.temporary());
}

std::uint8_t* FlagSpool::spectrum(WaterfallId id, int time) const {
  const WaterfallGroup& group = groups_[id.group];
  return bytes_.data() + starts_[id.group] +
         (std::int64_t{id.pol} * group.times_jd.size() + time) * pitch_of(group);
}

void FlagSpool::put(WaterfallId id, const Tile& tile, const MaskBits* masks, MaskBits counted) {
  constexpr int kTimesAtOnce = 64;
  constexpr std::int64_t kWorthSharing = 1 << 17;
  const Region own = tile.own;
  const Region held = tile.held;
  const std::int64_t pitch = pitch_of(groups_[id.group]);
  for_each_task(divide_up(own.cols.count, kTimesAtOnce), own.shape().samples() >= kWorthSharing,
                [&](int part) {
                  const int first = own.cols.first + part * kTimesAtOnce;
                  const int times = std::min(kTimesAtOnce, own.cols.end() - first);
                  std::uint8_t* target = spectrum(id, first);
                  for (int byte = own.rows.first / 8; byte < divide_up(own.rows.end(), 8); ++byte) {
                    std::array<std::uint8_t, kTimesAtOnce> bits;
                    std::fill_n(bits.begin(), times, 0);
                    const Span rows = Span{8 * byte, 8}.within(own.rows);
                    for (int row = rows.first; row < rows.end(); ++row) {
                      const MaskBits* line = masks + held.shape().offset({row - held.rows.first,
                                                                          first - held.cols.first});
                      const auto bit = static_cast<std::uint8_t>(1U << (row % 8));
#pragma omp simd
                      for (int i = 0; i < times; ++i) bits[i] |= (line[i] & counted) != 0 ? bit : 0;
                    }
                    for (int i = 0; i < times; ++i) target[i * pitch + byte] |= bits[i];
                  }
                });
  bytes_.touched(own.shape().samples() / 8);
}

void FlagSpool::put_spectra(WaterfallId id, Region region, const MaskBits* masks) {
  for (int time = region.cols.first; time < region.cols.end(); ++time) {
    std::uint8_t* bits = spectrum(id, time);
    for (unsigned channel = region.rows.first, end = region.rows.end(); channel < end; ++channel)
      bits[channel / 8] |= (*masks++ & kLabelled) != 0 ? 1U << (channel % 8) : 0;
  }
  bytes_.touched(region.shape().samples() / 8);
}

void FlagSpool::get(WaterfallId id, int time, Span channels, std::uint8_t* flags,
                    std::int64_t stride) const {
  const std::uint8_t* bits = spectrum(id, time);
  for (unsigned channel = channels.first, end = channels.end(); channel < end;
       ++channel, flags += stride)
    *flags = (bits[channel / 8] >> (channel % 8)) & 1U;
  bytes_.touched(channels.count / 8 + 1);
}

}  // namespace rfiscope
