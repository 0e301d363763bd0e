// Flags the residuals of a sky fit, each waterfall by itself and then with the pooled baselines.

#include <algorithm>

#include "primitives/detection.h"
#include "residuals/detection.h"
#include "residuals/pool.h"
#include "stages/axes.h"
#include "stages/flagging/methods.h"
#include "stages/flagging/relabel.h"

namespace rfiscope::stages {
namespace {

using residuals::Detector;
using residuals::Labelled;
using residuals::Pool;
using residuals::ResidualLevels;
using residuals::Statistic;

struct Pools {
  Pool usual;
  std::optional<Pool> unaided;  ///< For a score, if earlier labels aided the usual one.
};

/// Labels that are kept may hide anything, so their samples must not sway the fit.
Labelled treatment_of_labels(const Stage& stage) {
  return replaces_labels(stage) ? Labelled::fitted : Labelled::left_out;
}

bool needs_unaided_run(const Stage& stage, const PipelineBatch& batch) {
  return batch.state.scored && treatment_of_labels(stage) == Labelled::left_out;
}

Statistic statistic_of(const ResidualLevels& levels, int image) {
  return levels.total_power[image] ? Statistic::total_power : Statistic::power;
}

/// Calls `visit(images)` for each run of consecutive images of which `alike(first, other)` holds.
template <class Alike, class Visit>
void for_each_run_of_images(int count, const Alike& alike, const Visit& visit) {
  for (int first = 0, end = 1; first < count; first = end++) {
    while (end < count && alike(first, end)) ++end;
    visit(Span{first, end - first});
  }
}

/// Calls `step(detector)` for each run of images of one kind.
template <class Step>
void detect(Backend& backend, const ResidualLevels& levels, double sensitivity,
            const Buffer<MaskBits>& mask, const Step& step) {
  for_each_run_of_images(
      levels.grid.images,
      [&](int a, int b) { return levels.total_power[a] == levels.total_power[b]; },
      [&](Span images) {
        step(Detector(backend, {images.count, levels.grid.shape}, levels.of(images.first).get(),
                      statistic_of(levels, images.first), sensitivity,
                      mask.get() + levels.grid.at(images.first, {})));
      });
}

/// Returns the masks, as (image, time, channel), of what each waterfall shows clearly by itself.
Buffer<MaskBits> find_clear_rfi(Backend& backend, const ResidualLevels& levels,
                                double sensitivity) {
  Buffer<MaskBits> mask = backend.allocate<MaskBits>(levels.grid.samples());
  detect(backend, levels, sensitivity, mask, [](const Detector& detector) {
    detector.find_lone_samples();
    detector.add_clear_runs();
  });
  return mask;
}

class ResidualFlagger {
 public:
  ResidualFlagger(const Stage& stage, PipelineBatch& batch)
      : batch_(batch),
        backend_(batch.backend()),
        sensitivity_(stage.number("sensitivity")),
        protected_rows_(rows_in_bands_of(stage, "protect", batch)) {}

  Buffer<MaskBits> find(ResidualLevels levels, const Pool& pool) {
    protect_lines(levels);
    const Buffer<MaskBits> mask = find_clear_rfi(backend_, levels, sensitivity_);
    add_pooled(pool, false, levels.grid, mask);
    add_pooled(pool, true, levels.grid, mask);
    detect(backend_, levels, sensitivity_, mask, [](const Detector& detector) {
      detector.add_faint_runs();
      detector.grow();
    });
    Buffer<MaskBits> found = backend_.allocate<MaskBits>(levels.grid.samples());
    backend_.run(TransposeMasksJob{{batch_.count(), batch_.shape()}, mask.get(), found.get()});
    return found;
  }

 private:
  void remove_protected_emission(std::span<Level> levels, int image, Statistic statistic) const {
    std::vector<int> ends = batch_.state.info.scan_starts;
    ends.push_back(batch_.shape().cols);
    for (int first = 0; const int end : ends) {
      for (const int channel : protected_rows_[image])
        residuals::remove_steady_emission(levels, batch_.shape().rows, channel,
                                          {first, end - first}, statistic);
      first = end;
    }
  }

  void protect_lines(ResidualLevels& levels) const {
    if (std::ranges::all_of(protected_rows_, &std::vector<int>::empty)) return;
    std::vector<Level> all = backend_.download(levels.levels, levels.grid.samples());
    for (int image = 0; image < levels.grid.images; ++image)
      remove_protected_emission(std::span(all).subspan(levels.grid.at(image, {})), image,
                                statistic_of(levels, image));
    levels.levels = backend_.upload(all);
  }

  /// What the cross-correlations show is labelled on all baselines. What the autocorrelations show
  /// may never reach the cross-correlations, and is labelled on them alone.
  void add_pooled(const Pool& pool, bool of_autos, const Grid& grid,
                  const Buffer<MaskBits>& mask) const {
    if (pool.scores.empty() || batch_.axes_of(0) == nullptr) return;
    const auto alike = [&](int a, int b) {
      const WaterfallAxes& first = *batch_.axes_of(a);
      const WaterfallAxes& other = *batch_.axes_of(b);
      return first.lines_up_with(other) && (!of_autos || first.is_auto == other.is_auto);
    };
    for_each_run_of_images(grid.images, alike, [&](Span images) {
      const WaterfallAxes& axes = *batch_.axes_of(images.first);
      if (!axes.window || (of_autos && !axes.is_auto)) return;
      std::vector<Level> levels = pool.levels_at(axes, of_autos);
      if (levels.empty()) return;
      remove_protected_emission(levels, images.first, Statistic::excess);
      const Buffer<Level> table = backend_.upload(levels);
      const Buffer<MaskBits> labels = backend_.allocate<MaskBits>(grid.shape.samples());
      Detector(backend_, {1, grid.shape}, table.get(), Statistic::excess, sensitivity_,
               labels.get())
          .find_all();
      backend_.run(AddLabelsJob{
          {images.count, grid.shape}, labels.get(), mask.get() + grid.at(images.first, {})});
    });
  }

  PipelineBatch& batch_;
  Backend& backend_;
  double sensitivity_;
  std::vector<std::vector<int>> protected_rows_;
};

}  // namespace

std::any pool_baselines(const Stage& stage, const StageInputs& inputs) {
  residuals::PoolBuilder usual;
  std::optional<residuals::PoolBuilder> unaided;
  inputs([&](PipelineBatch& batch) {
    if (batch.axes_of(0) == nullptr) return;
    // The baselines vote at the default sensitivity, so that changing it needs no new pass.
    const auto add = [&](residuals::PoolBuilder& builder, Labelled labelled) {
      const ResidualLevels levels = residuals::residual_levels(batch, labelled);
      builder.add(batch, levels, find_clear_rfi(batch.backend(), levels, 1));
    };
    add(usual, treatment_of_labels(stage));
    if (needs_unaided_run(stage, batch))
      add(unaided ? *unaided : unaided.emplace(), Labelled::fitted);
  });
  Pools pools{std::move(usual).finish()};
  if (unaided) pools.unaided = std::move(*unaided).finish();
  return pools;
}

FoundLabels find_in_residuals(const Stage& stage, PipelineBatch& batch) {
  // The sums of a first pass and its scores, for the cross- and the autocorrelations.
  constexpr std::int64_t kPoolBytesPerSample = 32;
  ResidualFlagger flagger(stage, batch);
  batch.pixels.resolve();
  batch.pixels.add_scratch_bytes(residuals::scratch_bytes(batch.shape()) +
                                 (stage.flag("pool") && batch.state.info.has_units
                                      ? kPoolBytesPerSample * batch.shape().samples()
                                      : 0));
  if (batch.is_dry_run()) return {};

  const auto& [usual, unaided] = stage.first_pass_result<Pools>();
  const auto find = [&](Labelled labelled, const Pool& pool) {
    return flagger.find(residuals::residual_levels(batch, labelled, pool.fits.get()), pool);
  };
  FoundLabels found{find(treatment_of_labels(stage), usual)};
  if (needs_unaided_run(stage, batch) && batch.label_info)
    found.unaided = find(Labelled::fitted, unaided ? *unaided : usual);
  return found;
}

}  // namespace rfiscope::stages
