#include "stages/patches.h"

#include <algorithm>

#include "stages/roles.h"

namespace rfiscope::stages {
namespace {

constexpr std::int64_t kMostListedSamples = 1 << 25;

enum class Edge : std::uint8_t { shift, zero, reflect, drop };
enum class Small : std::uint8_t { shrink, pad, whole };

/// Patches start at every stride from 0, and perhaps once more for what those leave over.
struct AxisCuts {
  int size = 0;
  int stride = 1;
  int regular = 1;  ///< How many start at a stride.
  std::optional<int> last;
  Boundary padding = Boundary::constant;

  int count() const { return regular + (last ? 1 : 0); }

  /// Returns the starts that lie in `wanted`, counted from `origin`.
  std::vector<int> starts(Span wanted, int origin) const {
    std::vector<int> all;
    for (std::int64_t i = divide_up<std::int64_t>(wanted.first, stride);
         i < regular && i * stride < wanted.end(); ++i)
      all.push_back(static_cast<int>(i * stride - origin));
    if (last && wanted.contains(*last)) all.push_back(*last - origin);
    return all;
  }
};

bool is_fixed(const Stage& stage) {
  return stage.choice<Small>("small") == Small::pad || !stage["shrink_to"].numbers.empty();
}

AxisCuts cut_axis(const Stage& stage, int axis, int length, int longest) {
  const auto edge = stage.choice<Edge>("edge");
  const bool shrinks = stage.choice<Small>("small") == Small::shrink;
  AxisCuts cuts{.size = static_cast<int>(stage["size"].numbers[axis])};
  const std::vector<double>& limits = stage["shrink_to"].numbers;
  const bool shrunk = stage.choice<Small>("small") != Small::pad && !limits.empty() &&
                      limits[axis] > 0 && limits[axis] < cuts.size;
  if (shrunk) cuts.size = static_cast<int>(limits[axis]);
  if (length < cuts.size) {
    if (shrinks && !is_fixed(stage)) cuts.size = std::clamp(longest, length, cuts.size);
    if (!shrinks && edge == Edge::zero) cuts.padding = Boundary::zero;
    return cuts;
  }

  const std::vector<double>& strides = stage["stride"].numbers;
  cuts.stride = strides.empty() ? cuts.size : static_cast<int>(strides[axis]);
  if (shrunk) cuts.stride = std::min(cuts.stride, cuts.size);
  cuts.regular = (length - cuts.size) / cuts.stride + 1;
  const std::int64_t next = std::int64_t{cuts.regular} * cuts.stride;
  const bool leftover = next - cuts.stride + cuts.size < length && next < length;
  if (leftover && edge != Edge::drop) cuts.last = edge == Edge::shift ? length - cuts.size : next;
  cuts.padding = edge == Edge::zero ? Boundary::zero : Boundary::reflect;
  return cuts;
}

/// The share of the patches' length along an axis that is data, in the longest waterfall.
double filled_share(const Stage& stage, int axis, int longest) {
  const AxisCuts cuts = cut_axis(stage, axis, longest, longest);
  const auto filled = [&](int start) { return std::min(1.0, 1.0 * (longest - start) / cuts.size); };
  return (cuts.regular * filled(0) + (cuts.last ? filled(*cuts.last) : 0)) / cuts.count();
}

/// Returns the starts of a tile's patches along one axis. Those lie in its own part, or with
/// `all` anywhere in what it holds.
std::vector<int> starts_in_tile(const AxisCuts& cuts, int length, Span held, Span own, bool all) {
  if (all) own = {held.first, held.end() == length ? held.count : held.count - cuts.size + 1};
  return cuts.starts(own, held.first);
}

Reach reach_of_patches(const Stage& stage, const PipelineBatch& batch) {
  const auto along = [&](int axis, int length, int longest) {
    const AxisCuts cuts = cut_axis(stage, axis, length, longest);
    return Reach::Along{cuts.size > cuts.stride ? cuts.size : 0, cuts.stride, length <= cuts.size};
  };
  return {along(0, batch.shape().rows, batch.geometry.largest.rows),
          along(1, batch.shape().cols, batch.geometry.largest.cols), false, true};
}

void apply_patches(const Stage& stage, PipelineBatch& batch) {
  const Tile place = batch.place();
  const Shape shape = place.whole;
  const std::vector<double>& size = stage["size"].numbers;
  const bool fits = shape.rows <= size[0] && shape.cols <= size[1];
  if (fits && stage.choice<Small>("small") == Small::whole && !is_fixed(stage)) return;

  const double filled = filled_share(stage, 0, batch.geometry.largest.rows) *
                        filled_share(stage, 1, batch.geometry.largest.cols);
  if (filled < 0.5) {
    batch.warnings.emplace_back(fmt::format(
        "{:.0f}% of its patches' samples are padding, since the images are {} x {}; "
        "{}.",
        100 * (1 - filled), batch.geometry.largest.rows, batch.geometry.largest.cols,
        stage["shrink_to"].numbers.empty() ? "use a smaller size, or small: shrink"
                                           : "give more files, or use shrink_to: auto"));
  }
  const AxisCuts rows = cut_axis(stage, 0, shape.rows, batch.geometry.largest.rows);
  const AxisCuts cols = cut_axis(stage, 1, shape.cols, batch.geometry.largest.cols);
  PatchGrid grid{.patch = checked_shape(rows.size, cols.size),
                 .rows = starts_in_tile(rows, shape.rows, place.held.rows, place.own.rows,
                                        batch.geometry.coverage != Coverage::own),
                 .cols = starts_in_tile(cols, shape.cols, place.held.cols, place.own.cols,
                                        batch.geometry.coverage != Coverage::own),
                 .padding = {rows.padding, cols.padding}};
  // A dry run must not list the millions of patches of a waterfall that will be cut into tiles.
  if (batch.is_dry_run() && shape.samples() > kMostListedSamples && !batch.geometry.tile) {
    batch.multiplicity *= static_cast<double>(grid.size());
    grid.rows = {grid.rows.back()};
    grid.cols = {grid.cols.back()};
  }
  const bool has_patches = grid.size() > 0;
  if (!has_patches) grid.rows = grid.cols = {0};
  batch.cut(std::move(grid));
  if (!has_patches) batch.keep({});
}

}  // namespace

const StageType& patches() {
  static const StageType type{
      .name = "patches",
      .title = "Patches",
      .help = "Cuts each image into patches, row of patches by row.",
      .reach = reach_of_patches,
      .parameters =
          {{.key = "size",
            .title = "Size",
            .type = Type::integer,
            .arity = Arity::pair,
            .initial = {.numbers = {128, 128}},
            .help = "The shape of a patch.",
            .range = {1, 1 << 24},
            .usual = Range{8, 1024},
            .slider = Slider::logarithmic,
            .unit = "samples",
            .parts = {"channels", "times"}},
           {.key = "stride",
            .title = "Stride",
            .type = Type::integer,
            .arity = Arity::pair,
            .help = "The step from one patch to the next; auto is the size.",
            .range = {1, 1 << 24},
            .usual = Range{16, 1024},
            .slider = Slider::logarithmic,
            .unit = "samples",
            .parts = {"channels", "times"}},
           {.key = "edge",
            .title = "At the edge",
            .type = Type::choice,
            .initial = to_value("shift"),
            .help = "For what is left at the end of an axis: shift moves the last patch back to "
                    "overlap, zero pads with valid zeros as rfi_toolbox does, reflect mirrors the "
                    "data, and drop leaves it out.",
            .choices = {"shift", "zero", "reflect", "drop"},
            .rare = true,
            .choice_titles = {"overlap the last", "pad with zeros", "mirror", "drop the rest"}},
           {.key = "small",
            .title = "If too small",
            .type = Type::choice,
            .initial = to_value("shrink"),
            .help = "For an axis shorter than the patch: shrink cuts the patch down to the "
                    "longest such axis in the files given, and pads shorter ones as invalid. pad "
                    "pads as invalid, or with valid zeros if edge is zero. whole leaves an image "
                    "that fits on both axes as it is, and pads others, as rfi_toolbox does.",
            .choices = {"shrink", "pad", "whole"},
            .rare = true},
           {.key = "shrink_to",
            .title = "Shrink to",
            .type = Type::integer,
            .arity = Arity::pair,
            .help = "The lengths that the patch is cut down to whatever the files are, with 0 for "
                    "an axis that is not. A dataset's pipeline has them, so that it gives the "
                    "dataset's shape on other files. auto goes by the files.",
            .range = {0, 1 << 24},
            .usual = Range{0, 1024},
            .unit = "samples",
            .parts = {"channels", "times"},
            .used_when = {{"small", {"shrink", "whole"}}},
            .rare = true}},
      .apply = apply_patches,
      .topic = Topic::images};
  return type;
}

}  // namespace rfiscope::stages

namespace rfiscope {

std::optional<int> adapting_patches(const Pipeline& pipeline) {
  const std::optional<int> last = last_enabled(pipeline, "patches");
  return last && !stages::is_fixed(pipeline.stages[*last]) ? last : std::nullopt;
}

void fix_patch_shape(Stage& patches, Shape patch) {
  const std::vector<double>& size = patches["size"].numbers;
  patches["shrink_to"].numbers = {patch.rows < size[0] ? patch.rows : 0.0,
                                  patch.cols < size[1] ? patch.cols : 0.0};
}

void fix_patch_shape_by_images(Pipeline& pipeline, Shape images) {
  constexpr Shape kProbe{96, 160};
  const std::optional<int> patches = adapting_patches(pipeline);
  if (!patches) return;
  // A dry run with patches of another shape shows what the later stages make of them.
  Pipeline probing = pipeline;
  probing.stages[*patches] = Stage(stage_type("patches"));
  probing.stages[*patches]["size"].numbers = {kProbe.rows, kProbe.cols};
  probing.stages[*patches]["small"] = to_value("pad");
  PipelineBatch batch = PipelineBatch::dry_run({kProbe, 1, true}, kProbe);
  for (const Stage& stage : probing.stages) {
    if (!stage.enabled) continue;
    stage.type->apply(stage, batch);
    batch = std::move(batch).split().front();
    batch.run_deferred();
  }
  if (batch.shape() == kProbe || batch.shape() == kProbe.transposed())
    fix_patch_shape(pipeline.stages[*patches],
                    batch.shape() == kProbe ? images : images.transposed());
}

}  // namespace rfiscope
