// The jobs whose whole work for one output sample is a function that the GPU runs too.

#include "cpu/jobs.h"
#include "cpu/strip.h"

namespace rfiscope::cpu {
namespace {

/// Calls `visit(image, row, columns)` for every row of every tile, so that a gather stays in cache.
template <class Visit>
void for_each_run(std::int64_t images, Shape shape, Visit visit) {
  for_each_tile(images, shape, {32, 128}, [&](int image, const Tile& tile) {
    // A copy of its own, which the stores that it makes cannot alias.
    const Visit own = visit;
    for (int row = tile.corner.row; row < tile.corner.row + tile.shape.rows; ++row) {
      own(image, row, Span{tile.corner.col, tile.shape.cols});
    }
  });
}

template <class Visit>
void for_each_sample(int images, Shape shape, Visit visit) {
  for_each_run(images, shape, [visit](int image, int row, Span cols) {
    for (int col = cols.first; col < cols.end(); ++col) visit(image, Point{row, col});
  });
}

/// For a run of a plain 2-D map that reads nothing beyond the image. False for any other.
template <int kParts>
bool warp_inside(const WarpJob& job, int image, const Warp& warp, int row, Span cols) {
  const FixedCoordinate down = warp.input[kRowAxis];
  const FixedCoordinate across = warp.input[kColAxis];
  const Shape shape = job.source.layout.shape;
  const auto inside = [&](Point p) {
    return Shape{shape.rows - 1, shape.cols - 1}.contains(
        {FixedCoordinate::floor(down.at(0, p)), FixedCoordinate::floor(across.at(0, p))});
  };
  const Point first{row, cols.first};
  if (job.bend_count > 0 || !inside(first) || !inside({row, cols.end() - 1})) return false;

  const auto fill = [&](auto* target, auto read) {
    target += job.target.layout.shape.offset(first);
    std::int64_t y = down.at(0, first);
    std::int64_t x = across.at(0, first);
    for (int i = 0; i < cols.count; ++i, y += down.per_col, x += across.per_col) {
      target[i] = read(y, x);
    }
  };
  const auto nearest_of = [shape](const auto* source) {
    return [=](std::int64_t y, std::int64_t x) {
      return source[shape.offset({FixedCoordinate::nearest(y), FixedCoordinate::nearest(x)})];
    };
  };
  if (job.target.marks != nullptr) {
    fill(job.target.marks_of(image), nearest_of(job.source.marks_of(warp.image)));
  }
  for (int plane = 0; plane < job.source.layout.planes; ++plane) {
    const Parts<kParts>* source = job.source.samples_of<kParts>(warp.image, plane);
    const auto bilinear = [=](std::int64_t y, std::int64_t x) {
      const Point corner{FixedCoordinate::floor(y), FixedCoordinate::floor(x)};
      return WarpJob::bilinear(source + shape.offset(corner), shape.cols, y, x);
    };
    Parts<kParts>* target = job.target.samples_of<kParts>(image, plane);
    job.sampling.linear ? fill(target, bilinear) : fill(target, nearest_of(source));
  }
  return true;
}

template <int kParts, int kFirstAxis>
void warp_all(const WarpJob& job) {
  const int slices = job.target.layout.slices();
  for_each_run(std::int64_t{job.target.count} * slices, job.target.layout.shape,
               [job, slices](int index, int row, Span cols) {
                 const int image = index / slices;
                 const Warp warp = job.warps[image];
                 if (kFirstAxis == kRowAxis && warp_inside<kParts>(job, image, warp, row, cols))
                   return;
                 for (int col = cols.first; col < cols.end(); ++col) {
                   job.sample<kParts, kFirstAxis>(image, warp, index % slices, {row, col});
                 }
               });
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
  for_each_sample(job.count, job.reach,
                  [job](int index, Point p) { job.sample(job.placements[index], p); });
}

void run(const TexelJob& job) {
  for_each_sample(1, job.part, [job](int /*image*/, Point p) { job.sample(p); });
}

}  // namespace rfiscope::cpu
