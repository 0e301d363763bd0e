#include "residuals/pool.h"

#include <algorithm>

#include "core/stage_type.h"
#include "core/threads.h"
#include "residuals/curves.h"

namespace rfiscope::residuals {
namespace {

/// The times of one integration differ by less than this many days between baselines.
constexpr double kSameTimeDays = 2e-9;
/// An error of the residuals that baselines have in common, so that pooling does not shrink it.
constexpr float kCommonError = 0.12F;
constexpr std::int64_t kMostCachedBytes = 128'000'000;
constexpr float kClip = 2.5F;

/// Returns each channel's mean of `term(score)`, if most of its scores are finite.
template <class Term>
Curve channel_means(std::span<const float> scores, Shape shape, const Term& term) {
  std::vector<double> sums(shape.cols);
  std::vector<int> counts(shape.cols);
  for (Point p; p.row < shape.rows; ++p.row) {
    for (p.col = 0; p.col < shape.cols; ++p.col) {
      const float score = scores[shape.offset(p)];
      if (!std::isfinite(score)) continue;
      sums[p.col] += term(score, p.col);
      ++counts[p.col];
    }
  }
  const int most = std::ranges::max(counts);
  return curve_of(shape.cols, [&](int channel) {
    return 2 * counts[channel] > most ? static_cast<float>(sums[channel] / counts[channel]) : NAN;
  });
}

/// The noise of all baselines rises and falls a little from one time to the next, which is not RFI.
void subtract_jitter(std::span<float> scores, Shape shape) {
  constexpr int kFewestChannels = 16;
  const auto spectrum = [&](int time) {
    return scores.subspan(shape.offset({time, 0}), shape.cols);
  };
  const Curve jitter = without_bursts(curve_of(shape.rows, [&](int time) {
    float sum = 0;
    int count = 0;
    for (const float score : spectrum(time)) {
      sum += std::abs(score) < kClip ? score : 0;
      count += std::abs(score) < kClip ? 1 : 0;
    }
    return count >= kFewestChannels ? sum / static_cast<float>(count) : NAN;
  }));
  for (int time = 0; time < shape.rows; ++time) {
    for (float& score : spectrum(time)) score -= jitter[time] > 0 ? jitter[time] : 0;
  }
}

}  // namespace

float score_of_sum(double levels, double count, bool total_power) {
  if (count == 0) return NAN;
  const auto mean = static_cast<float>(levels / kLevelsPerSigma / count);
  const auto samples = static_cast<float>(count);
  // The cube root of a mean of powers is nearly normal (Wilson and Hilferty).
  const float excess = total_power ? mean : 3 * (std::cbrt(mean) - 1) + 1 / (3 * samples);
  return excess / std::sqrt(1 / samples + kCommonError * kCommonError);
}

std::vector<Level> standardized_scores(std::vector<float> scores, Shape shape) {
  // Faults of the fits add up as well, so the scores are given a margin.
  constexpr float kMargin = 1.1F;
  constexpr float kClippedVariance = 0.978F;
  subtract_jitter(scores, shape);
  const int width = smoothing_width(shape.cols, shape.rows);
  const Curve means = channel_means(
      scores, shape, [](float score, int /*channel*/) { return std::clamp(score, -kClip, kClip); });
  Curve biases = follow_roughness(means, width, 1.1F / std::sqrt(static_cast<float>(shape.rows)));
  // Where the fits are in doubt they understate the residuals, and that must not be made up for.
  for (float& bias : biases) bias = bias > 0 ? bias : 0;
  Curve sigmas = running_median(channel_means(scores, shape,
                                              [&](float score, int channel) {
                                                const float excess =
                                                    std::clamp(score - biases[channel], 0.F, kClip);
                                                return 2 * excess * excess / kClippedVariance;
                                              }),
                                width);
  for (float& sigma : sigmas) sigma = kMargin * (sigma > 1 ? std::sqrt(sigma) : 1);

  std::vector<Level> levels(scores.size());
  for (Point p; p.row < shape.rows; ++p.row) {
    for (p.col = 0; p.col < shape.cols; ++p.col) {
      const float score = scores[shape.offset(p)];
      levels[shape.offset(p)] =
          std::isnan(score) ? kNoLevel : to_level((score - biases[p.col]) / sigmas[p.col]);
    }
  }
  return levels;
}

std::vector<Level> Pool::levels_at(const WaterfallAxes& axes, bool of_autos) const {
  const auto [first, end] = scores.equal_range({axes.window.value(), of_autos});
  if (first == end) return {};
  std::vector<Level> levels(std::int64_t{axes.times_jd.size()} * axes.channels().count, kNoLevel);
  for (auto part = first; part != end; ++part) part->second.copy_to(axes, levels);
  return levels;
}

void PooledScores::copy_to(const WaterfallAxes& axes, std::span<Level> levels) const {
  const Span own = axes.channels();
  const Span shared = own.within(channels_);
  if (axes.times_jd.back() < times_jd_.front() - kSameTimeDays ||
      axes.times_jd.front() > times_jd_.back() + kSameTimeDays)
    return;
  for (std::int64_t time = 0; time < axes.times_jd.size() && shared.count > 0; ++time) {
    const double jd = axes.times_jd[static_cast<int>(time)];
    const auto row = std::ranges::lower_bound(times_jd_, jd - kSameTimeDays);
    if (row == times_jd_.end() || *row > jd + kSameTimeDays) continue;
    std::copy_n(
        &levels_[(row - times_jd_.begin()) * channels_.count + shared.first - channels_.first],
        shared.count, &levels[time * own.count + shared.first - own.first]);
  }
}

void PoolBuilder::add_waterfall(const WaterfallAxes& axes, Region own, int pols,
                                const Level* levels, const MaskBits* mask) {
  const auto spectral_window = [](const WaterfallAxes::Window& window) {
    return std::pair(window.series, window.spw);
  };
  if (!sums_.empty() &&
      spectral_window(sums_.begin()->first.first) != spectral_window(*axes.window))
    finish_sums();
  const Span band{axes.first_channel + own.rows.first, own.rows.count};
  Sums& sums = sums_.try_emplace({*axes.window, axes.is_auto}, band, pols).first->second;
  if (sums.channels != band) return;
  ++sums.waterfalls;
  for (int time = own.cols.first; time < own.cols.end(); ++time) {
    const double jd = axes.times_jd[time];
    auto row = sums.by_time.lower_bound(jd - kSameTimeDays);
    if (row == sums.by_time.end() || row->first > jd + kSameTimeDays)
      row = sums.by_time.emplace_hint(row, jd, band.count);
    const std::int64_t first = std::int64_t{time} * axes.channels().count + own.rows.first;
    add_spectrum(levels + first, mask + first, row->second);
  }
}

void PoolBuilder::add_spectrum(const Level* __restrict levels, const MaskBits* __restrict mask,
                               std::span<Cell> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const int unlabelled = mask[i] == 0 ? 1 : 0;
    cells[i].total += unlabelled * levels[i];
    cells[i].labelled_total += (mask[i] & kLabelled) * levels[i];
    cells[i].unlabelled += unlabelled;
    cells[i].labelled += mask[i] & kLabelled;
  }
}

void PoolBuilder::add(const PipelineBatch& batch, const ResidualLevels& levels,
                      const Buffer<MaskBits>& mask) {
  Backend& backend = batch.backend();
  const std::int64_t each = levels.grid.shape.samples();
  const Tile place = batch.place();
  const Point corner = place.own.corner();
  if (std::exchange(tile_corner_, corner) != corner) finish_sums();
  // A GPU fits again more quickly than the host could keep its results.
  const std::int64_t room =
      backend.uses_host_memory()
          ? std::min(kMostCachedBytes, kFirstPassBatches * backend.batch_bytes())
          : 0;
  for (int image = 0; image < batch.count(); ++image) {
    const WaterfallAxes* axes = batch.axes_of(image);
    if (axes == nullptr || !axes->window) continue;
    const Buffer<Level> own = backend.on_host(levels.of(image), each);
    // An autocorrelation's cross-hands belong to neither kind.
    if (axes->is_auto == levels.total_power[image])
      add_waterfall(*axes, place.own_within(), batch.state.info.pols, own.get(),
                    backend.on_host(tail(mask, image * each), each).get());
    if (cached_bytes_ + each * std::int64_t{sizeof(Level)} > room) continue;
    cached_bytes_ += each * std::int64_t{sizeof(Level)};
    pool_.fits->add(levels.keys[image], own, SIZE_MAX);
  }
}

void PoolBuilder::finish_sums() {
  for (auto& [key, sums] : std::exchange(sums_, {})) {
    if (sums.waterfalls < 2) continue;
    std::vector<double> times_jd;
    std::vector<const Cell*> rows;
    for (const auto& [jd, cells] : sums.by_time) {
      times_jd.push_back(jd);
      rows.push_back(cells.data());
    }
    const Shape shape{static_cast<int>(rows.size()), sums.channels.count};
    std::vector<float> scores(shape.samples());
    for_each_task(shape.rows, true, [&, is_auto = key.second, pols = sums.pols](std::int64_t row) {
      for (int channel = 0; channel < shape.cols; ++channel) {
        const auto [total, labelled_total, unlabelled, labelled] = rows[row][channel];
        // Labelled samples count only if a third of the waterfalls, and two baselines, have them.
        const bool agreed = labelled > pols && 2 * labelled >= unlabelled;
        scores[row * shape.cols + channel] =
            agreed ? score_of_sum(total + labelled_total, unlabelled + labelled, is_auto)
                   : score_of_sum(total, unlabelled, is_auto);
      }
    });
    sums.by_time.clear();
    pool_.scores.emplace(key, PooledScores(std::move(times_jd), sums.channels,
                                           standardized_scores(std::move(scores), shape)));
  }
}

Pool PoolBuilder::finish() && {
  finish_sums();
  return std::move(pool_);
}

}  // namespace rfiscope::residuals
