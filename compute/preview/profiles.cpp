#include "preview/profiles.h"

#include <algorithm>

#include "primitives/sums.h"

namespace rfiscope {
namespace {

constexpr int kMostPoints = 16384;

Span samples_in(Range view, int length) {
  const int first = std::min(static_cast<int>(view.low * length), length - 1);
  const int end = static_cast<int>(std::ceil(view.high * length));
  return {first, std::clamp(end, first + 1, length) - first};
}

Profile profile_of(Backend& backend, const Picture& picture, Span rows, Span cols, int axis) {
  const auto shown = [&](const Sums& sums) {
    return static_cast<float>(picture.logarithmic ? std::log10(sums.mean()) : sums.mean());
  };
  Profile profile{axis == kRowAxis ? rows : cols};
  profile.step = divide_up(profile.span.count, kMostPoints);
  for (auto [clean, all] :
       sum_lines(backend, picture.batch(), picture.labels.get(), rows, cols, axis, profile.step)) {
    all.merge(clean);
    profile.all.push_back(shown(all));
    profile.clean.push_back(shown(clean));
  }
  return profile;
}

}  // namespace

Profiles Profiler::of_blocks(Backend& backend, const Picture& picture, const Viewport& viewport,
                             std::optional<Point> cursor) {
  const auto [corner, block, blocks] = picture.blocks.value();
  const auto share_held = [](Range view, int length, int first, double samples) {
    const auto share = [&](double at) {
      return std::clamp((at * length - first) / samples, 0.0, 1.0);
    };
    return Range{share(view.low), share(view.high)};
  };
  Profiles profiles = of(
      backend, picture.as_held(),
      {share_held(viewport.rows, picture.shape.rows, corner.row, 1.0 * block.rows * blocks.rows),
       share_held(viewport.cols, picture.shape.cols, corner.col, 1.0 * block.cols * blocks.cols)},
      cursor ? std::optional(picture.held_at(*cursor)) : std::nullopt);
  const auto in_samples = [](Profile& profile, int first, int each) {
    profile.span = {first + profile.span.first * each, profile.span.count * each};
    profile.step *= each;
  };
  in_samples(profiles.spectrum, corner.row, block.rows);
  in_samples(profiles.time, corner.col, block.cols);
  return profiles;
}

Profiles Profiler::of(Backend& backend, const Picture& picture, const Viewport& viewport,
                      std::optional<Point> cursor) {
  if (picture.blocks) return of_blocks(backend, picture, viewport, cursor);
  const Span rows = samples_in(viewport.rows, picture.shape.rows);
  const Span cols = samples_in(viewport.cols, picture.shape.cols);
  if (picture.values != picture_.values || picture.labels != picture_.labels ||
      rows != means_.spectrum.span || cols != means_.time.span) {
    means_ = {0, profile_of(backend, picture, rows, cols, kRowAxis),
              profile_of(backend, picture, rows, cols, kColAxis)};
    picture_ = picture;
  }
  Profiles profiles = means_;
  if (cursor && picture.shape.contains(*cursor)) {
    profiles.spectrum.at_cursor =
        profile_of(backend, picture, rows, {cursor->col, 1}, kRowAxis).all;
    profiles.time.at_cursor = profile_of(backend, picture, {cursor->row, 1}, cols, kColAxis).all;
  }
  return profiles;
}

}  // namespace rfiscope
