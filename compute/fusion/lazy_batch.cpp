// The operations of a LazyBatch on the values of its images.

#include "fusion/lazy_batch.h"

#include <algorithm>

#include "primitives/gather.h"
#include "primitives/split_masks.h"
#include "primitives/sums.h"
#include "primitives/warped_channels.h"

namespace rfiscope {

LazyBatch::LazyBatch(Backend& backend, Batch images) {
  common_.backend = &backend;
  common_.window_shape = images.layout.shape;
  common_.stored = std::move(images);
}

int LazyBatch::count() const {
  const std::vector<ImageWindow>& last = crops_.empty() ? windows_ : crops_;
  return pending_views() * (last.empty() ? common_.stored.count : static_cast<int>(last.size()));
}

Layout LazyBatch::layout() const {
  if (const auto& channels = common_.channels) {
    if (channels->warp) return channels->warp->target.layout;
    const int view = channels->views.empty() ? 0 : channels->views.front();
    return {viewed(channels->crop_shape, view), channels->recipe.feature_count, false};
  }
  const bool drops_phase = std::ranges::any_of(common_.ops, [](const PendingOp& pending) {
    return pending.op.kind == AmplitudeOp::Kind::drop_phase;
  });
  const Layout& stored = common_.stored.layout;
  return {common_.window_shape, stored.planes, stored.complex && !drops_phase, stored.depth};
}

bool LazyBatch::ops_keep_zero() const {
  return std::ranges::all_of(common_.ops, &AmplitudeOp::keeps_zero, &PendingOp::op);
}

const Batch& LazyBatch::resolve() {
  if (common_.filter.active() || !windows_.empty() || !common_.ops.empty() ||
      is_past_amplitudes()) {
    Batch target = backend().allocate_batch(layout(), count());
    resolve_into(target);
    const bool known_valid = common_.known_valid;
    replace(std::move(target));
    common_.known_valid = known_valid;
  }
  return common_.stored;
}

void LazyBatch::resolve_into(const Batch& target, std::uint8_t* valid) {
  if (common_.channels) return resolve_channels(target, valid);
  find_levels();
  backend().run(GatherJob{source_before_channels(), common_.standardization, Planes(target)});
  split_masks(backend(), Planes(target), valid);
}

void LazyBatch::find_levels() {
  if (!lacks_levels()) return;
  QuantileJob job{source_before_channels(), common_.unknown_levels->value(),
                  common_.ops.front().levels.get()};
  job.source.op_count = 0;
  backend().run(job);
  common_.unknown_levels->reset();
}

/// Sets the job's `warps`, and returns the buffer that holds them.
Buffer<Warp> LazyBatch::upload_warps(WarpJob& job) {
  for (int image = 0; Warp & warp : warps_) warp.image = image++;
  Buffer<Warp> table = backend().upload(warps_);
  job.warps = table.get();
  return table;
}

void LazyBatch::resolve_channels(const Batch& target, std::uint8_t* valid) {
  const PendingChannels& channels = common_.channels.value();
  const Buffer<ImageWindow> crops = backend().upload(crops_);
  ChannelsJob job{.source = source_before_channels(),
                  .recipe = channels.recipe,
                  .amplitude_lows = channels.limits.amplitude_lows.get(),
                  .amplitude_highs = channels.limits.amplitude_highs.get(),
                  .gradient_highs = channels.limits.gradient_highs.get(),
                  .crops = crops.get(),
                  .crop_count = count() / pending_views(),
                  .crop_shape = channels.crop_shape,
                  .view_count = pending_views(),
                  .standardization = common_.standardization,
                  .target = Planes(target),
                  .valid = valid};
  std::ranges::copy(channels.views, job.views.begin());
  if (lacks_levels()) {
    job.unknown_levels = common_.ops.front().levels.get();
    job.level_quantile = common_.unknown_levels->value();
  }
  if (channels.warp) {
    WarpedChannelsJob warped{job, *channels.warp};
    const Buffer<Warp> warps = upload_warps(warped.warp);
    backend().run(warped);
  } else {
    backend().run(job);
  }
  if (lacks_levels()) common_.unknown_levels->reset();
}

void LazyBatch::replace(Batch images) {
  const Common before = std::move(common_);
  *this = LazyBatch(*before.backend, std::move(images));
  common_.rescaled = before.rescaled;
  common_.written_bytes = before.written_bytes + common_.stored.layout.bytes();
}

Source LazyBatch::source() {
  if (is_past_amplitudes()) resolve();
  find_levels();
  return source_before_channels();
}

Source LazyBatch::source_before_channels() {
  Source source(common_.stored);
  source.filter = common_.filter;
  if (!windows_.empty()) {
    if (!window_table_) window_table_ = backend().upload(windows_);
    source.windows = window_table_.get();
    source.turned = windows_transpose();
    source.count = static_cast<int>(windows_.size());
    source.shape = common_.window_shape;
    source.padding = common_.padding;
  }
  for (const PendingOp& pending : common_.ops) {
    source.ops.at(source.op_count) = pending.op;
    source.ops.at(source.op_count++).levels = pending.levels.get();
  }
  return source;
}

std::vector<MaskCounts> LazyBatch::count_masks(Zeros zeros) {
  if (layout().depth > 0) return count_whole_images(backend(), resolve(), zeros);
  const auto& channels = common_.channels;
  // Neither amplitude operations nor channels change a mask, so their input gives the same counts.
  const bool input_serves =
      zeros != Zeros::none
          ? common_.ops.empty() && !is_past_amplitudes()
          : !channels || (channels->views.empty() && (windows_.empty() || crops_.empty()));
  if (!input_serves) resolve();
  CountJob job{source_before_channels(), zeros};
  const Buffer<ImageWindow> crops = backend().upload(crops_);
  Buffer<Warp> warps;
  if (channels && crops) {
    job.source.windows = crops.get();
    job.source.count = count();
    job.source.shape = channels->crop_shape;
  }
  if (channels && channels->warp) {
    job.warp = *channels->warp;
    warps = upload_warps(job.warp);
  }
  std::vector<MaskCounts> counts = count_masks_of(backend(), job);
  common_.known_valid = std::ranges::count(counts, 0U, &MaskCounts::invalid) == std::ssize(counts);
  return counts;
}

Buffer<float> LazyBatch::quantile(const Quantile& quantile) {
  Buffer<float> results = backend().allocate<float>(count());
  backend().run(QuantileJob{source(), quantile, results.get()});
  return results;
}

void LazyBatch::blank_labelled() {
  if (!ops_keep_zero() || is_past_amplitudes()) resolve();
  find_levels();
  common_.filter.blanks_labelled = true;
  common_.known_valid = false;
}

bool LazyBatch::take_blanking() {
  find_levels();
  return std::exchange(common_.filter.blanks_labelled, false);
}

void LazyBatch::divide_by_quantile(const Quantile& wanted) {
  if (is_past_amplitudes() || !common_.ops.empty()) return map_amplitude({}, quantile(wanted));
  map_amplitude({}, backend().allocate<float>(count()));
  common_.unknown_levels = std::make_shared<std::optional<Quantile>>(wanted);
}

void LazyBatch::map_amplitude(AmplitudeOp op, Buffer<float> levels) {
  if (is_past_amplitudes() || common_.ops.size() == Source::kLongestChain) resolve();
  if (op.kind != AmplitudeOp::Kind::drop_phase) common_.rescaled = true;
  op.levels_by_window = levels && !windows_.empty();
  common_.ops.push_back({op, std::move(levels)});
}

void LazyBatch::make_channels(const ChannelRecipe& recipe, ChannelLimits limits) {
  if (is_past_amplitudes()) resolve();
  common_.channels = PendingChannels{recipe, std::move(limits), common_.window_shape, {}};
}

void LazyBatch::standardize(const Standardization& standardization) {
  if (common_.standardization.active) resolve();
  common_.standardization = standardization;
  common_.rescaled = true;
}

void LazyBatch::warp(WarpJob job, std::vector<Warp> warps, const Triple& extents) {
  find_levels();
  const bool picks = !job.sampling.linear && job.sampling.outside == 0;
  const bool pads =
      job.sampling.boundary == Boundary::constant || job.sampling.boundary == Boundary::zero;
  if (ends_in_channels() && picks && job.elastic_step_count == 0) {
    job.source.layout = layout();
    job.target.layout = layout().resized(extents);
    add_scratch_bytes(layout().bytes());
    common_.channels.value().warp = job;
    warps_ = std::move(warps);
    common_.known_valid = common_.known_valid && !pads;
    return;
  }
  // Picking the nearest sample commutes with amplitude operations, which can then stay pending.
  const bool commutes = picks && ops_keep_zero() && windows_.empty();
  const bool whole = !common_.windows_are_crops &&
                     std::ranges::count(windows_, 0, &ImageWindow::view) == std::ssize(windows_);
  if (!whole || common_.filter.active() || (!common_.ops.empty() && !commutes) ||
      is_past_amplitudes()) {
    resolve();
  }
  for (int i = 0; i < count(); ++i) warps[i].image = windows_.empty() ? i : windows_[i].image;
  const Buffer<Warp> table = backend().upload(warps);
  Batch inputs = common_.stored;
  job.source = Planes(inputs);
  job.warps = table.get();
  inputs.count = count();
  Batch target = backend().allocate_like(inputs, inputs.layout.resized(extents));
  job.target = Planes(target);
  backend().run(job);
  std::vector<PendingOp> ops = std::move(common_.ops);
  const bool known_valid = common_.known_valid && !pads;
  replace(std::move(target));
  common_.ops = std::move(ops);
  common_.known_valid = known_valid;
}

}  // namespace rfiscope
