// WarpJob on the CPU: WarpJob::sample, split into loops over runs of samples so that it vectorises.

#include <algorithm>
#include <cstring>

#include "core/wide.h"
#include "cpu/jobs.h"

namespace rfiscope::cpu {
namespace {

constexpr int kWarpRun = 256;
// The input of a rotated tile of this shape stays in cache from one row to the next.
constexpr Shape kRotatedTile{64, kWarpRun / 2};
constexpr Shape kLevelTile{16, 8 * kWarpRun};

template <class T>
struct alignas(64) Run : std::array<T, kWarpRun> {};

/// Returns whether any position lies between samples.
RFISCOPE_WIDE bool find_positions(std::int64_t start, std::int64_t step, const float* shifts,
                                  int count, int* __restrict floors, int* __restrict nearest,
                                  float* __restrict shares) {
  std::uint32_t fractions = 0;
  const auto record = [&](int i, std::int64_t q) {
    floors[i] = FixedCoordinate::floor(q);
    nearest[i] = floors[i] + static_cast<int>(static_cast<std::uint32_t>(q) >> 31U);
    shares[i] = FixedCoordinate::fraction(q);
    fractions |= static_cast<std::uint32_t>(q);
  };
  if (shifts == nullptr) {
    for (int i = 0; i < count; ++i, start += step) record(i, start);
  } else {
    Run<std::int64_t> moves;  // NOLINT(*-member-init)
    for (int i = 0; i < count; ++i) moves[i] = FixedCoordinate::of(shifts[i]);
    for (int i = 0; i < count; ++i, start += step) record(i, start + moves[i]);
  }
  return fractions != 0;
}

/// One axis of an array that is sampled.
struct Axis {
  int length;
  int stride;
  Boundary boundary;
};

/// Finds the offset of each index plus `step` along one axis, negative beyond a constant boundary.
/// Returns whether all lay inside the array.
RFISCOPE_WIDE bool fold(Axis axis, const int* __restrict indices, int step, int count,
                        int* __restrict offsets) {
  int beyond = 0;
  for (int i = 0; i < count; ++i)
    beyond |= offsets[i] =
        fold_index(indices[i] + step, axis.length, Boundary::constant) * axis.stride;
  if (beyond >= 0 || axis.boundary == Boundary::constant) return beyond >= 0;
  if (axis.boundary == Boundary::edge) {
    for (int i = 0; i < count; ++i)
      offsets[i] = fold_index(indices[i] + step, axis.length, Boundary::edge) * axis.stride;
    return false;
  }
  for (int i = 0; i < count; ++i) {
    if (offsets[i] < 0)
      offsets[i] = fold_index(indices[i] + step, axis.length, axis.boundary) * axis.stride;
  }
  return false;
}

RFISCOPE_WIDE void add_offsets(const int* a, const int* b, int count, int* __restrict sums) {
  for (int i = 0; i < count; ++i) sums[i] = (a[i] | b[i]) < 0 ? -1 : a[i] + b[i];
}

RFISCOPE_WIDE bool are_consecutive(const int* offsets, int count) {
  if (offsets[0] < 0 || offsets[count - 1] != offsets[0] + count - 1) return false;
  int gaps = 0;
  for (int i = 0; i < count; ++i) gaps |= offsets[i] - offsets[0] - i;
  return gaps == 0;
}

/// Returns the values at `offsets`: in place if they are consecutive, or else copied into `room`.
template <class T>
const T* pick(const T* values, const int* offsets, int count, T outside, T* __restrict room) {
  if (are_consecutive(offsets, count)) return values + offsets[0];
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) room[i] = offsets[i] < 0 ? outside : values[offsets[i]];
  return room;
}

/// Loads the value at each offset and the next one, in one access per pair.
template <class T>
RFISCOPE_WIDE void pick_pairs(const T* values, const int* offsets, int count,
                              std::array<Run<T>, 2>& sides) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  Run<std::array<Bits, 2>> pairs;  // NOLINT(*-member-init)
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) std::memcpy(&pairs[i], values + offsets[i], sizeof pairs[i]);
  for (int i = 0; i < count; ++i) {
    for (int side = 0; side < 2; ++side)
      std::memcpy(static_cast<void*>(&sides[side][i]), &pairs[i][side], sizeof(T));
  }
}

template <int kParts>
RFISCOPE_WIDE void mix_samples(const Parts<kParts>* a, const Parts<kParts>* b, const float* shares,
                               int count, Parts<kParts>* __restrict mixed) {
  for (int i = 0; i < count; ++i) {
    for (int part = 0; part < kParts; ++part)
      mixed[i][part] = saturated(mix<1>({{a[i][part]}}, {{b[i][part]}}, shares[i]))[0];
  }
}

RFISCOPE_WIDE void mix_displacements(const float* a, const float* b, const float* shares, int count,
                                     float* __restrict mixed) {
  for (int i = 0; i < count; ++i) mixed[i] = ElasticStep::between(a[i], b[i], shares[i]);
}

RFISCOPE_WIDE void add_scaled(const float* a, float weight, const float* b, int count,
                              float* sums) {
#pragma omp simd
  for (int i = 0; i < count; ++i) sums[i] = a[i] + lanes::product(weight, b[i]);
}

/// Some consecutive samples of an output row.
struct Segment {
  int slice;
  Point first;
  int count;
};

using Shifts = std::array<Run<float>, 3>;

/// Where a segment's samples fall in an array, and what the array holds there.
template <int kFirstAxis>
class Sampler {
 public:
  // NOLINTNEXTLINE(*-member-init): most of each run may never be used.
  Sampler(const FixedMap& map, const Shifts* shifts, const Segment& segment, const Triple& extents,
          Boundary boundary)
      : count_(segment.count) {
    for (int axis = kColAxis, stride = 1; axis >= kFirstAxis; stride *= extents[axis--]) {
      Places& own = places_[axis];
      own.axis = {extents[axis], stride, boundary};
      own.between = find_positions(map[axis].at(segment.slice, segment.first), map[axis].per_col,
                                   shifts != nullptr ? (*shifts)[axis].data() : nullptr, count_,
                                   own.floors.data(), own.nearest.data(), own.shares.data());
    }
  }

  bool between_samples() const {
    return std::any_of(places_.begin() + kFirstAxis, places_.end(),
                       [](const Places& own) { return own.between; });
  }

  void find_nearest(Run<int>& offsets) const {
    std::array<Run<int>, 3> along;  // NOLINT(*-member-init)
    for (int axis = kFirstAxis; axis < 3; ++axis)
      fold(places_[axis].axis, places_[axis].nearest.data(), 0, count_, along[axis].data());
    if constexpr (kFirstAxis == kSliceAxis) {
      add_offsets(along[kSliceAxis].data(), along[kRowAxis].data(), count_, offsets.data());
      along[kRowAxis] = offsets;
    }
    add_offsets(along[kRowAxis].data(), along[kColAxis].data(), count_, offsets.data());
  }

  /// Must come before `interpolate`.
  void find_neighbours() {
    for (int axis = kFirstAxis; axis < 3; ++axis) {
      Places& own = places_[axis];
      for (int side = 0; side < (own.between ? 2 : 1); ++side)
        inside_ &= fold(own.axis, own.floors.data(), side, count_, own.offsets[side].data());
    }
  }

  /// Interpolates along `kAxis` and the later axes, given the offsets along the earlier ones in
  /// `before`. Returns a pointer to the results, as `pick` does.
  template <int kAxis = kFirstAxis, class T, class Mix>
  const T* interpolate(const T* values, T outside, Mix mix, T* room,
                       const int* before = nullptr) const {
    if constexpr (kAxis == 3) {
      return pick(values, before, count_, outside, room);
    } else {
      const Places& own = places_[kAxis];
      Run<int> sums;  // NOLINT(*-member-init)
      const auto offsets_on = [&](int side) -> const int* {
        if (before == nullptr) return own.offsets[side].data();
        add_offsets(before, own.offsets[side].data(), count_, sums.data());
        return sums.data();
      };
      const int* first = offsets_on(0);
      if (!own.between) return interpolate<kAxis + 1>(values, outside, mix, room, first);
      std::array<Run<T>, 2> sides;  // NOLINT(*-member-init)
      const T* low = sides[0].data();
      const T* high = sides[1].data();
      if (kAxis == kColAxis && inside_ && !are_consecutive(first, count_)) {
        pick_pairs(values, first, count_, sides);
      } else {
        low = interpolate<kAxis + 1>(values, outside, mix, sides[0].data(), first);
        high = interpolate<kAxis + 1>(values, outside, mix, sides[1].data(), offsets_on(1));
      }
      mix(low, high, own.shares.data(), count_, room);
      return room;
    }
  }

 private:
  struct Places {
    Axis axis;
    bool between;
    Run<int> floors;
    Run<int> nearest;
    Run<float> shares;
    std::array<Run<int>, 2> offsets;  ///< The lower and the upper neighbours.
  };

  int count_;
  bool inside_ = true;  ///< Whether no neighbour lies beyond the array.
  std::array<Places, 3> places_;
};

/// Does what ElasticStep::displace does, for a whole segment.
template <int kFirstAxis>
void displace(const ElasticStep& elastic, const Segment& segment, bool is_first, Shifts& shifts) {
  Sampler<kFirstAxis> sampler(elastic.position, is_first ? nullptr : &shifts, segment, elastic.grid,
                              Boundary::edge);
  sampler.find_neighbours();
  const std::int64_t samples =
      std::int64_t{elastic.grid[kSliceAxis]} * elastic.grid[kRowAxis] * elastic.grid[kColAxis];
  Shifts moved;  // NOLINT(*-member-init)
  for (int axis = kFirstAxis; axis < 3; ++axis) {
    float* own = moved[axis].data();
    const float* field = sampler.interpolate(elastic.field + (axis - kFirstAxis) * samples, 0.F,
                                             mix_displacements, own);
    if (is_first) shifts[axis] = {};
    add_scaled(shifts[axis].data(), elastic.alpha, field, segment.count, own);
  }
  for (int axis = kFirstAxis; axis < 3; ++axis) {
    shifts[axis] = {};
    for (int from = kFirstAxis; from < 3; ++from) {
      add_scaled(shifts[axis].data(), elastic.onward[axis][from], moved[from].data(), segment.count,
                 shifts[axis].data());
    }
  }
}

/// Returns the offset of the input sample nearest to `p`, ignoring elastic steps; -1 beyond the
/// image.
std::int64_t source_of(const WarpJob& job, const Warp& warp, Point p) {
  const Shape shape = job.source.layout.shape;
  const Point from{FixedCoordinate::nearest(warp.input[kRowAxis].at(0, p)),
                   FixedCoordinate::nearest(warp.input[kColAxis].at(0, p))};
  return shape.contains(from) ? shape.offset(from) : -1;
}

/// Copies a segment if it is just part of an input row, perhaps reversed. Returns whether it was.
template <int kParts>
bool copy_segment(const WarpJob& job, int image, const Segment& segment) {
  const Warp& warp = job.warps[image];
  const auto& [slices, rows, cols] = warp.input;
  const auto [slice, first, count] = segment;
  if (job.elastic_step_count > 0 || rows.per_col != 0 ||
      std::abs(cols.per_col) != FixedCoordinate::kOne)
    return false;
  if (job.sampling.linear && FixedCoordinate::fraction(rows.at(0, first) | cols.at(0, first)) != 0)
    return false;
  const std::int64_t from = std::min(source_of(job, warp, first),
                                     source_of(job, warp, {first.row, first.col + count - 1}));
  if (from < 0) return false;
  const auto copy = [&](const auto* source, auto* target) {
    target += job.target.layout.shape.offset(segment.first);
    warp.input[kColAxis].per_col > 0
        ? std::copy_n(source + from, segment.count, target)
        : std::reverse_copy(source + from, source + from + segment.count, target);
  };
  if (job.target.masks != nullptr)
    copy(job.source.masks_of(warp.image), job.target.masks_of(image));
  for (int plane = 0; plane < job.source.layout.planes; ++plane)
    copy(job.source.samples_of<kParts>(warp.image, plane),
         job.target.samples_of<kParts>(image, plane));
  return true;
}

/// The hardware prefetcher follows neither the slanting reads nor the short rows that are written.
/// These points touch nearly all the cache lines of both.
template <int kParts>
void prefetch_below(const WarpJob& job, int image, const Segment& segment) {
  constexpr int kRowsAhead = 6;
  constexpr int kApart = 8 / kParts;
  const Warp& warp = job.warps[image];
  const Shape shape = job.target.layout.shape;
  const Parts<kParts>* source = job.source.samples_of<kParts>(warp.image);
  const Parts<kParts>* target = job.target.samples_of<kParts>(image);
  const int row = std::min(segment.first.row + kRowsAhead, shape.rows - 1);
  for (int i = 3 * (row % kApart) % kApart; i < segment.count; i += kApart) {
    const Point p{row, segment.first.col + i};
    __builtin_prefetch(source + std::max<std::int64_t>(0, source_of(job, warp, p)), 0, 2);
    __builtin_prefetch(target + shape.offset(p), 0, 2);
  }
}

template <int kParts, int kFirstAxis>
void warp_segment(const WarpJob& job, int image, const Segment& segment) {
  Shifts shifts;  // NOLINT(*-member-init)
  for (int i = 0; i < job.elastic_step_count; ++i) {
    displace<kFirstAxis>(job.elastic_steps[std::int64_t{image} * job.elastic_step_count + i],
                         segment, i == 0, shifts);
  }
  const Warp& warp = job.warps[image];
  Sampler<kFirstAxis> sampler(warp.input, job.elastic_step_count > 0 ? &shifts : nullptr, segment,
                              job.source.layout.extents(), job.sampling.boundary);
  const bool linear = job.sampling.linear && sampler.between_samples();
  Run<int> nearest;  // NOLINT(*-member-init)
  if (!linear || job.target.masks != nullptr) sampler.find_nearest(nearest);
  if (linear) sampler.find_neighbours();

  const Shape shape = job.target.layout.shape;
  const std::int64_t start = segment.slice * shape.samples() + shape.offset(segment.first);
  const auto put = [&](const auto* results, auto* target) {
    if (results != target) std::copy_n(results, segment.count, target);
  };
  if (job.target.masks != nullptr) {
    MaskBits* target = job.target.masks_of(image) + start;
    put(pick(job.source.masks_of(warp.image), nearest.data(), segment.count, kInvalid, target),
        target);
  }
  const Parts<kParts> outside{{job.sampling.outside}};
  for (int plane = 0; plane < job.source.layout.planes; ++plane) {
    const Parts<kParts>* values = job.source.samples_of<kParts>(warp.image, plane);
    Parts<kParts>* target = job.target.samples_of<kParts>(image, plane) + start;
    put(linear ? sampler.interpolate(values, outside, mix_samples<kParts>, target)
               : pick(values, nearest.data(), segment.count, outside, target),
        target);
  }
}

template <int kParts, int kFirstAxis>
void warp_all(const WarpJob& job) {
  const int slices = job.target.layout.slices();
  const bool level = std::all_of(job.warps, job.warps + job.target.count, [](const Warp& warp) {
    return warp.input[kRowAxis].per_col == 0;
  });
  const auto warp_tile = [&](int index, const Tile& tile) {
    const int end = tile.corner.col + tile.shape.cols;
    for (int row = tile.corner.row; row < tile.corner.row + tile.shape.rows; ++row) {
      if constexpr (kFirstAxis == kRowAxis) {
        const Segment whole{0, {row, tile.corner.col}, tile.shape.cols};
        if (copy_segment<kParts>(job, index, whole)) continue;
        if (!level) prefetch_below<kParts>(job, index, whole);
      }
      for (int col = tile.corner.col; col < end; col += kWarpRun) {
        warp_segment<kParts, kFirstAxis>(
            job, index / slices, {index % slices, {row, col}, std::min(kWarpRun, end - col)});
      }
    }
  };
  for_each_tile(std::int64_t{job.target.count} * slices, job.target.layout.shape,
                level ? kLevelTile : kRotatedTile, warp_tile);
}

}  // namespace

void run(const WarpJob& job) {
  with_parts(job.target.layout, [&]<int kParts>() {
    job.target.layout.depth > 0 ? warp_all<kParts, kSliceAxis>(job)
                                : warp_all<kParts, kRowAxis>(job);
  });
}

}  // namespace rfiscope::cpu
