// The jobs whose whole work for one output sample is a function that the GPU runs too.

#include <algorithm>
#include <ranges>

#include "cpu/jobs.h"
#include "cpu/strip.h"

namespace rfiscope::cpu {
namespace {

constexpr Shape kTurnedTile{32, 128};
constexpr Shape kLevelTile{16, 2048};

/// Calls `visit(image, row, columns)` for every row of every tile, so that a gather stays in cache.
template <class Visit>
void for_each_run(std::int64_t images, Shape shape, Shape tile_shape, Visit visit) {
  for_each_tile(images, shape, tile_shape, [&](int image, const Tile& tile) {
    // A copy of its own, which the stores that it makes cannot alias.
    const Visit own = visit;
    for (int row = tile.corner.row; row < tile.corner.row + tile.shape.rows; ++row) {
      own(image, row, Span{tile.corner.col, tile.shape.cols});
    }
  });
}

template <class Visit>
void for_each_sample(int images, Shape shape, Visit visit) {
  for_each_run(images, shape, kLevelTile, [visit](int image, int row, Span cols) {
    for (int col = cols.first; col < cols.end(); ++col) visit(image, Point{row, col});
  });
}

/// The columns of a row of a plain 2-D map that read nothing beyond the image.
Span inner_columns(const WarpJob& job, const Warp& warp, int row, Span cols) {
  const Shape shape = job.source.layout.shape;
  constexpr std::int64_t kOne = FixedCoordinate::kOne;
  for (const int axis : {kRowAxis, kColAxis}) {
    const FixedCoordinate& q = warp.input[axis];
    const int length = axis == kRowAxis ? shape.rows : shape.cols;
    const std::int64_t start = q.at(0, {row, 0}) + (job.sampling.linear ? 0 : kOne / 2);
    const std::int64_t end = (job.sampling.linear ? length - 1 : length) * kOne;
    const auto passed = [&](std::int64_t edge) {
      const auto before = [&](int col) {
        return (start + q.per_col * col < edge) != (q.per_col < 0);
      };
      const auto all = std::views::iota(cols.first, cols.end());
      if (cols.count == 0 || !before(cols.first)) return cols.first;
      if (before(cols.end() - 1)) return cols.end();
      return cols.first + static_cast<int>(std::ranges::partition_point(all, before) - all.begin());
    };
    const int a = passed(0);
    const int b = passed(end);
    cols = {std::min(a, b), std::abs(a - b)};
  }
  return cols;
}

template <int kParts>
void warp_inside(const WarpJob& job, int image, const Warp& warp, int row, Span cols) {
  const FixedCoordinate down = warp.input[kRowAxis];
  const FixedCoordinate across = warp.input[kColAxis];
  const Shape shape = job.source.layout.shape;
  const Point first{row, cols.first};
  const auto fill = [&](auto* target, auto read) {
    target += job.target.layout.shape.offset(first);
    std::int64_t y = down.at(0, first);
    std::int64_t x = across.at(0, first);
    for (int i = 0; i < cols.count; ++i, y += down.per_col, x += across.per_col) {
      target[i] = read(y, x);
    }
  };
  const auto pick = [&](const auto* source, auto* target) {
    const auto nearest = [=](std::int64_t y, std::int64_t x) {
      return source + shape.offset({FixedCoordinate::nearest(y), FixedCoordinate::nearest(x)});
    };
    if (down.per_col != 0 || std::abs(across.per_col) != FixedCoordinate::kOne) {
      fill(target, [=](std::int64_t y, std::int64_t x) { return *nearest(y, x); });
      return;
    }
    const auto* start = nearest(down.at(0, first), across.at(0, first));
    target += job.target.layout.shape.offset(first);
    across.per_col > 0 ? std::copy_n(start, cols.count, target)
                       : std::reverse_copy(start + 1 - cols.count, start + 1, target);
  };
  if (job.target.marks != nullptr)
    pick(job.source.marks_of(warp.image), job.target.marks_of(image));
  for (int plane = 0; plane < job.source.layout.planes; ++plane) {
    const Parts<kParts>* source = job.source.samples_of<kParts>(warp.image, plane);
    const auto bilinear = [=](std::int64_t y, std::int64_t x) {
      const Point corner{FixedCoordinate::floor(y), FixedCoordinate::floor(x)};
      return WarpJob::bilinear(source + shape.offset(corner), shape.cols, y, x);
    };
    Parts<kParts>* target = job.target.samples_of<kParts>(image, plane);
    job.sampling.linear ? fill(target, bilinear) : pick(source, target);
  }
}

template <int kParts, int kFirstAxis>
void warp_all(const WarpJob& job) {
  const int slices = job.target.layout.slices();
  const auto warp_run = [job, slices](int index, int row, Span cols) {
    const int image = index / slices;
    const Warp warp = job.warps[image];
    const bool plain = kFirstAxis == kRowAxis && job.bend_count == 0;
    const Span inner = plain ? inner_columns(job, warp, row, cols) : Span{cols.first, 0};
    if (inner.count > 0) warp_inside<kParts>(job, image, warp, row, inner);
    for (const auto [first, end] :
         {std::array{cols.first, inner.first}, std::array{inner.end(), cols.end()}}) {
      for (int col = first; col < end; ++col)
        job.sample<kParts, kFirstAxis>(image, warp, index % slices, {row, col});
    }
  };
  const bool level = job.warps[0].input[kRowAxis].per_col == 0;
  for_each_run(std::int64_t{job.target.count} * slices, job.target.layout.shape,
               level ? kLevelTile : kTurnedTile, warp_run);
}

}  // namespace

void run(const WarpJob& job) {
  with_parts(job.target.layout, [&]<int kParts>() {
    job.target.layout.depth > 0 ? warp_all<kParts, kSliceAxis>(job)
                                : warp_all<kParts, kRowAxis>(job);
  });
}

void run(const BlankJob& job) {
  with_parts(job.target.layout, [&]<int kParts>() {
    for_each_sample(job.target.count, job.target.layout.shape,
                    [job](int image, Point p) { job.sample<kParts>(image, p); });
  });
}

void run(const PasteJob& job) {
  for_each_run(job.count, job.reach, kLevelTile, [job](int index, int row, Span cols) {
    const Placement& placement = job.placements[index];
    const auto& [window, visible] = placement;
    if (window.view != 0) {
      for (int col = cols.first; col < cols.end(); ++col) job.sample(placement, {row, col});
      return;
    }
    const Shape canvas = job.canvas.layout.shape;
    cols = cols.within({0, visible.cols}).within({-window.corner.col, canvas.cols});
    const Point start{window.corner.row + row, window.corner.col + cols.first};
    if (row >= visible.rows || !canvas.contains(start)) return;
    const std::int64_t from = job.source.layout.shape.offset({row, cols.first});
    std::copy_n(job.source.marks_of(window.image) + from, cols.count,
                job.canvas.marks + canvas.offset(start));
    for (int plane = 0; plane < job.source.layout.planes; ++plane)
      std::copy_n(job.source.plane(window.image, plane) + from, cols.count,
                  job.canvas.plane(0, plane) + canvas.offset(start));
  });
}

void run(const TexelJob& job) {
  for_each_sample(1, job.part, [job](int /*image*/, Point p) { job.sample(p); });
}

}  // namespace rfiscope::cpu
