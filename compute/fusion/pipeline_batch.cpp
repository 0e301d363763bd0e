#include "fusion/pipeline_batch.h"

#include <algorithm>

#include "fusion/dry_run_backend.h"
#include "primitives/blank.h"

namespace rfiscope {
namespace {

Backend& dry_run_backend() {
  static DryRunBackend backend;
  return backend;
}

/// The fewest of the ascending `starts` whose patches cover what all of them do.
std::vector<int> covering(const std::vector<int>& starts, int size) {
  std::vector<int> kept{starts.front()};
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (i + 1 == starts.size() || starts[i + 1] > kept.back() + size) kept.push_back(starts[i]);
  }
  return kept;
}

}  // namespace

PipelineBatch::PipelineBatch(Backend& backend, const Batch& waterfalls, Shape largest,
                             const WaterfallInfo& info, std::vector<WaterfallIdentity> identities)
    : pixels(backend, waterfalls),
      geometry(waterfalls.count, waterfalls.layout.shape, largest),
      state{info} {
  if (!identities.empty())
    identities_ = std::make_shared<const std::vector<WaterfallIdentity>>(std::move(identities));
}

PipelineBatch::PipelineBatch(const PipelineBatch& whole, LazyBatch some_pixels,
                             ImageTraces their_traces)
    : pixels(std::move(some_pixels)),
      geometry(whole.geometry.with(std::move(their_traces))),
      state(whole.state),
      fits(whole.fits),
      draws(whole.draws),
      running(whole.running),
      multiplicity(whole.multiplicity),
      identities_(whole.identities_),
      deferred_(whole.deferred_),
      deferred_bytes_(whole.deferred_bytes_) {}

PipelineBatch PipelineBatch::dry_run(const Layout& layout, Shape largest,
                                     const WaterfallInfo& info) {
  return {dry_run_backend(), {.layout = layout, .count = 1}, largest, info};
}

bool PipelineBatch::is_dry_run() const {
  return &backend() == &dry_run_backend();
}

bool PipelineBatch::holds_powers(int image) const {
  return !layout().complex ||
         (identities_ && (*identities_)[geometry.traces_[image].origin.image].holds_powers &&
          state.has_stored_axes());
}

const WaterfallAxes* PipelineBatch::axes_of(int image) const {
  if (!identities_ || state.moved) return nullptr;
  return (*identities_)[geometry.traces_[image].origin.image].axes.get();
}

Random PipelineBatch::draws_for(int image, std::uint64_t WaterfallIdentity::* key) const {
  const ImageTrace trace = geometry.traces_[image];
  auto [waterfall, corner, view] = trace.origin;
  if (geometry.tile) corner = {};
  return draws.keyed(identities_ ? (*identities_)[waterfall].*key : waterfall)
      .keyed(corner.row)
      .keyed(corner.col)
      .keyed(view)
      .keyed(trace.copy);
}

void PipelineBatch::redraw(std::uint64_t key) {
  if (key == 0) return;
  std::vector<WaterfallIdentity> identities = *identities_;
  for (WaterfallIdentity& identity : identities) {
    for (std::uint64_t* own : {&identity.own_key, &identity.baseline_key})
      *own = Random(*own).keyed(key).bits();
  }
  identities_ = std::make_shared<const std::vector<WaterfallIdentity>>(std::move(identities));
}

void PipelineBatch::drop_margins() {
  if (!geometry.tile) return;
  Batch images = pixels.resolve();
  const Grid grid{images.count, images.layout.shape};
  const Buffer<MaskBits> masks =
      std::exchange(images.masks, backend().allocate<MaskBits>(grid.samples()));
  backend().run(
      BlankMarginsJob{grid, geometry.tile->own_within(), masks.get(), images.masks.get()});
  pixels.replace(images);
}

void PipelineBatch::make_channels(const ChannelRecipe& recipe, ChannelLimits limits) {
  pixels.make_channels(recipe, std::move(limits));
  state.features.assign(recipe.features.begin(), recipe.features.begin() + recipe.feature_count);
  state.scalings = {};
}

void PipelineBatch::standardize(const Standardization& standardization) {
  pixels.standardize(standardization);
  state.scalings.active = true;
  for (int plane = 0; plane < kMostPlanes; ++plane) {
    const auto [gain, offset] = standardization.planes.at(plane);
    Scaling& total = state.scalings.planes.at(plane);
    total = {total.gain * gain, total.offset * gain + offset};
  }
}

void PipelineBatch::cut(PatchGrid grid) {
  if (geometry.coverage == Coverage::once) {
    grid.rows = covering(grid.rows, grid.patch.rows);
    grid.cols = covering(grid.cols, grid.patch.cols);
  }
  geometry.largest = grid.patch;
  if (grid.patch == shape() && grid.size() == 1 && !geometry.tile) return;
  mark_moved();
  geometry.cut(grid, shape(), state);
  pixels.cut(grid);
}

void PipelineBatch::orient(std::span<const int> views) {
  if (views.size() > 1 || views.front() != 0) mark_moved();
  if (geometry.coverage == Coverage::once) views = views.first(1);
  if (views.size() == 1 && views.front() == 0) return;
  require_few_images(count(), views.size());
  const bool square =
      shape() == shape().transposed() && geometry.largest == geometry.largest.transposed();
  const bool all_transpose = std::ranges::all_of(views, [](int view) { return transposes(view); });
  const bool mixes_shapes = !square && !all_transpose &&
                            std::ranges::any_of(views, [](int view) { return transposes(view); });
  pixels.orient(views, mixes_shapes);
  geometry.traces_.turn(views);
  if (all_transpose) transpose_shapes();
  if (mixes_shapes) mixed_views_.assign(views.begin(), views.end());
}

void PipelineBatch::transpose_shapes() {
  pixels.transpose_shape();
  geometry.largest = geometry.largest.transposed();
}

void PipelineBatch::multiply(int copies) {
  if (copies == 1) return;
  mark_moved();
  const int made = geometry.coverage == Coverage::once ? 1 : copies;
  pixels.multiply(made);
  geometry.multiply(copies, made);
}

void PipelineBatch::keep(std::span<const int> images) {
  mark_moved();
  if (std::ssize(images) == count()) return;
  pixels.keep(images);
  geometry.keep(images);
}

void PipelineBatch::take_slice(int slice) {
  label_info.reset();
  weights.reset();
  Batch slices = pixels.resolve();
  slices.count = std::exchange(slices.layout.depth, 0);
  pixels.replace(slices.slice(slice, 1));
}

void PipelineBatch::mark_moved() {
  state.moved = true;
  state.info.scan_starts.clear();
  state.info.file_starts.clear();
  label_info.reset();
  weights.reset();
}

void PipelineBatch::update_geometry(const Layout& before, Shape largest, const AxisMove& move,
                                    Shape factor) {
  mark_moved();
  geometry.largest = largest;
  geometry.update_geometry(before.shape, shape(), move, factor);
}

void PipelineBatch::defer_until_split(std::int64_t bytes,
                                      std::function<void(PipelineBatch&)> work) {
  deferred_ = std::move(work);
  deferred_bytes_ = bytes;
  if (is_dry_run()) run_deferred();
}

void PipelineBatch::run_deferred() {
  deferred_bytes_ = 0;
  if (const auto work = std::exchange(deferred_, nullptr)) work(*this);
}

std::vector<PipelineBatch> PipelineBatch::split(int together) && {
  const std::int64_t bytes = std::max(layout().bytes(), deferred_bytes_);
  const int unit = together * pixels.pending_views();
  const std::int64_t fitting = backend().batch_bytes() / (bytes * unit);
  const auto most = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, kMostImages) * unit);
  const auto turned = [&](int image) {
    return !mixed_views_.empty() && transposes(mixed_views_[image % mixed_views_.size()]);
  };

  const int all = count();
  std::vector<PipelineBatch> parts;
  if (mixed_views_.empty() && all <= most) {
    if (all > 0) parts.push_back(std::move(*this));
    return parts;
  }
  for (int first = 0, end = 0; first < all; first = end) {
    while (end < all && end - first < most && turned(end) == turned(first)) ++end;
    parts.push_back(slice(first, end - first));
    if (turned(first)) parts.back().transpose_shapes();
  }
  return parts;
}

PipelineBatch PipelineBatch::slice(int first, int images) const {
  PipelineBatch part(*this, pixels.slice(first, images),
                     ImageTraces(geometry.traces_.list(first, images)));
  part.label_info = tail(label_info, first * layout().samples());
  part.weights = tail(weights, first * layout().samples());
  return part;
}

PipelineBatch PipelineBatch::representative() const {
  ImageTraces trace(1);
  if (geometry.turned()) trace.turn(std::array{int{kTransposes}});
  PipelineBatch one(*this, pixels.representative(), trace);
  one.multiplicity = 1;
  return one;
}

}  // namespace rfiscope
