// A source is a wave in frequency and time, so the sky has few Fourier modes (delay, fringe rate),
// while RFI is confined in frequency or time and spreads over many. Each round of the fit
//
// 1. masks the outliers of the residuals;
// 2. transforms each time's spectrum, and takes the delays that are bright at most times;
// 3. transforms only those along time, and takes their strongest modes for sky;
// 4. transforms the sky's modes back, and takes one conjugate-gradient step of a least-squares fit.
//
// The two dangers are masking sky that is not yet fitted, which then never is, and fitting RFI that
// is not yet masked. So the mask is lenient, and the choice of modes strict, while the fit is poor.

#include "residuals/sky_fit.h"

#include <algorithm>
#include <numeric>

#include "core/wide.h"
#include "primitives/sky_fit.h"
#include "residuals/detection.h"

namespace rfiscope::residuals {
namespace {

constexpr int kMostRounds = 14;
/// A piece is done when a round removes less than this share of its residual power,
constexpr float kLeastProgress = 0.005F;
/// and less than this share at every time. The first and last times converge slowly.
constexpr float kLeastRowProgress = 0.04F;
constexpr int kFewestRounds = 3;

// The mask allows for an error of the sky's amplitude, which shrinks from round to round.
constexpr float kFirstDoubt = 0.5F;
constexpr float kDoubtRatio = 0.3F;
constexpr float kLastDoubt = 0.04F;
/// The error at the first and last times and channels, and the samples over which it falls by 1/e.
constexpr float kEndTimeDoubt = 0.3F;
constexpr float kEndChannelDoubt = 0.2F;
constexpr float kEndLength = 6;
/// Misfit comes in patches, so the mask counts it this many times as noise.
constexpr float kMisfitFactor = 3;
/// Channels that fit this many times worse than most get less weight, lest they spoil the others.
constexpr float kMostUnevenness = 30;

/// A source's delay drifts, so the delays are judged in several periods of time.
constexpr int kMostPeriods = 4;
constexpr int kShortestPeriod = 64;
/// A delay has sky if its median power is this many times the noise's.
constexpr float kDelayLimit = 3;
/// The power of a delay at one time is clipped to this many times its mean.
constexpr float kBurstLimit = 15;
/// The first and last times fit slowly and look like bursts, so about ten at each end are spared.
constexpr float kUnclippedEnds = 6;
/// A mode is sky above this many times the noise's power,
constexpr float kModeLimit = 25;
/// which is multiplied by this times the sky's unfitted power,
constexpr float kStrictness = 60;
/// but each round takes at least the modes within this factor of the strongest,
constexpr float kLeastDrop = 6;
/// and at most those within this factor.
constexpr float kMostDrop = 1000;

/// Pads an axis, so that the fit need not be periodic, to a length that transforms quickly.
int padded_length(int length) {
  if (length == 1) return 1;
  const int least = length + std::max(length / 5, std::min(length, 16));
  for (int unit = 8;; unit *= 2) {
    for (const int factor : {1, 2, 3, 4, 5, 6}) {
      if (factor * unit >= least) return factor * unit;
    }
  }
}

/// Returns the variance of an error that is `doubt` at both ends of an axis and falls inwards.
Curve end_doubts(int length, float doubt, int bin = 1) {
  return curve_of(length, [&](int i) {
    const auto distance = static_cast<float>(bin * std::min(i, length - 1 - i));
    return distance < 8 * kEndLength ? doubt * doubt * std::exp(-2 * distance / kEndLength) : 0;
  });
}

/// Returns the median of a few hundred entries, which is precise enough and much quicker.
float sampled_median(const Curve& curve) {
  const auto stride = static_cast<int>(curve.size() / 128) | 1;
  return median(
      curve_of(static_cast<int>(curve.size()) / stride, [&](int i) { return curve[i * stride]; }));
}

/// Raises each entry of `highest` to at least `powers - offset`, and to at least `least`.
RFISCOPE_WIDE void raise_to(Curve& highest, const Curve& powers, float offset, float least) {
  for (std::size_t i = 0; i < powers.size(); ++i) {
    const float own = highest[i] > least ? highest[i] : least;
    highest[i] = powers[i] - offset > own ? powers[i] - offset : own;
  }
}

/// How far one piece's fit has come.
struct PieceFit {
  bool moved = true;  ///< Whether the last round changed its residuals.
  bool done = false;
  Curve expected;  ///< See MisfitJob.
  Curve channel_weights;
  float most_noise = 0;               ///< A bound on the noise power at a delay.
  std::vector<std::uint8_t> has_sky;  ///< For each delay.
  std::vector<DelayLine> lines;
  float mode_noise = 0;
  float unfitted = 0;  ///< The power of the sky that is left, in units of the noise.
};

class SkyFit {
 public:
  SkyFit(PieceSet& pieces, const SkyPrior& prior)
      : pieces_(pieces),
        backend_(pieces.backend()),
        prior_(prior),
        grid_(pieces.grid()),
        padded_{grid_.images, {pieces.times(), padded_length(pieces.channels())}},
        rates_(padded_length(pieces.times())),
        fits_(grid_.images, {.has_sky = std::vector<std::uint8_t>(padded_.shape.cols)}) {}

  Buffer<MaskBits> run() {
    for (int round = 0; std::ranges::any_of(fits_, &PieceFit::moved); ++round) {
      mask_outliers(round);
      if (round == kMostRounds || std::ranges::all_of(fits_, &PieceFit::done)) break;
      const std::vector<DelayLine> lines = find_delays();
      if (lines.empty()) break;
      keep_sky_modes(lines);
      take_step(round);
    }
    return outliers_;
  }

 private:
  FitWeights weights() const {
    return {grid_, outliers_.get(), pieces_.planes().weights, channel_weights_.get()};
  }
  void clear_spectra() { backend_.fill(spectra_.get(), 0, 2 * padded_.samples() * sizeof(float)); }
  void transform_spectra(bool inverse) {
    const std::int64_t rows = std::int64_t{padded_.images} * padded_.shape.rows;
    backend_.run(TransformLinesJob{spectra_.get(), padded_.shape.cols, rows, rows, inverse});
  }

  void expect_residuals(int piece, std::span<const LineMedian> medians, float doubt) {
    constexpr float kNoiseMargin = 1.1F;
    PieceFit& fit = fits_[piece];
    const auto mean_power = [&](int bin) {
      return mean_power_of(medians[bin], pieces_.total_power());
    };
    fit.expected = running_median(curve_of(pieces_.bins(), mean_power), pieces_.width());
    int counted = 0;
    for (int bin = 0; bin < pieces_.bins(); ++bin) {
      float& power = fit.expected[bin];
      power += (kMisfitFactor - 1) * std::max(power - kNoiseMargin, 0.F);
      power = std::max(prior_.least_misfit[piece][bin], power);
    }
    const float most = kMostUnevenness * sampled_median(fit.expected);
    fit.channel_weights =
        curve_of(pieces_.bins(), [&](int bin) { return std::min(1.F, most / fit.expected[bin]); });
    for (int bin = 0; bin < pieces_.bins(); ++bin) {
      float& power = fit.expected[bin];
      power += (doubt * doubt + prior_.gain_doubts[piece][bin] + channel_doubts_[bin]) *
               prior_.sky[piece][bin];
      // Real noise of twice the power has about the same tail as complex noise.
      if (pieces_.total_power()) power *= 2;
      counted += medians[bin].count;
    }
    fit.most_noise = prior_.most_noise[piece] * static_cast<float>(counted) / sampled_times();
  }

  float sampled_times() const {
    return static_cast<float>(std::min(pieces_.times(), LineMediansJob::kMostValues));
  }

  /// A piece that has not moved keeps its tables, and so gets the same mask again.
  void mask_outliers(int round) {
    const float doubt =
        std::max(kLastDoubt, kFirstDoubt * std::pow(kDoubtRatio, static_cast<float>(round)));
    const std::vector<LineMedian> medians = pieces_.medians(
        pieces_.each_channel(), pieces_.powers(pieces_.planes().states), pieces_.bin());
    const Curves expected = pieces_.curves([&](int piece) {
      if (std::exchange(fits_[piece].moved, false))
        expect_residuals(piece, std::span(medians).subspan(piece * pieces_.bins()), doubt);
      return fits_[piece].expected;
    });
    const Buffer<float> table = pieces_.upload_band(expected, 1);
    Curves weights;
    for (const PieceFit& fit : fits_) weights.push_back(fit.channel_weights);
    channel_weights_ = pieces_.upload_band(weights, 1);
    const Buffer<Level> levels = backend_.allocate<Level>(grid_.samples());
    backend_.run(MisfitJob{grid_, pieces_.planes(), table.get(), sky_.get(), time_doubts_.get(),
                           levels.get(), outliers_.get()});
    Detector(backend_, grid_, levels.get(), Statistic::power, 1, outliers_.get()).add_clear_runs();
    if (round > 0) release_blobs();
  }

  void release_blobs() {
    const Grid inner{grid_.images,
                     {grid_.shape.rows, grid_.shape.cols - 2 * ReleaseBlobsJob::kReach}};
    if (inner.shape.cols <= 0) return;
    const Buffer<MaskBits> before = backend_.duplicate(outliers_, grid_.samples());
    backend_.run(ReleaseBlobsJob{inner, grid_, pieces_.planes().samples, sky_.get(), before.get(),
                                 outliers_.get()});
  }

  /// `medians` has the delays' powers in each period of time, as (period, piece, delay).
  void choose_delays(int piece, std::span<const LineMedian> medians) {
    constexpr int kNeighbours = 2;
    PieceFit& fit = fits_[piece];
    const int delays = padded_.shape.cols;
    Curve peaks(delays);
    Curve excesses(delays);
    float noise_sum = 0;
    float power_sum = 0;
    float periods = 0;
    for (int period = 0; period < periods_; ++period) {
      const auto own =
          medians.subspan((std::int64_t{period} * grid_.images + piece) * delays, delays);
      // The transform mixes all channels, so every delay has the same number of times.
      const float scale = mean_power_of({1, own.front().count}, false);
      const Curve powers = curve_of(delays, [&](int delay) { return scale * own[delay].value; });
      // In a narrow band the sky may fill most delays, and then the median is not the noise.
      const float noise = std::min(sampled_median(powers), fit.most_noise);
      if (!(noise > 0)) continue;
      const auto times = static_cast<float>(own.front().count);
      // The median of fewer times scatters more.
      const float scatter = std::pow(LineMediansJob::kMostValues / times, 0.62F);
      const float greatest = std::reduce(powers.begin(), powers.end(), 0.F,
                                         [](float a, float b) { return std::max(a, b); });
      const float limit = std::max(noise * (1 + (kDelayLimit - 1) * scatter), greatest / kMostDrop);
      raise_to(peaks, powers, 0, noise);
      raise_to(excesses, powers, limit, 0);
      const float used = times / sampled_times();
      noise_sum += noise * used;
      power_sum += std::reduce(powers.begin(), powers.end()) / static_cast<float>(delays) * used;
      ++periods;
    }
    if (periods == 0) return;
    for (int delay = 0; delay < delays; ++delay) {
      for (int step = -kNeighbours; excesses[delay] > 0 && step <= kNeighbours; ++step) {
        const int near = delay + step;
        fit.has_sky[near >= 0 && near < delays ? near : (near + kNeighbours * delays) % delays] = 1;
      }
    }
    for (int delay = 0; delay < delays; ++delay) {
      if (fit.has_sky[delay] != 0) fit.lines.push_back({piece, delay, kBurstLimit * peaks[delay]});
    }
    fit.mode_noise = noise_sum / static_cast<float>(periods_) * static_cast<float>(pieces_.times());
    fit.unfitted = power_sum / noise_sum - 1;
  }

  std::vector<DelayLine> find_delays() {
    clear_spectra();
    backend_.run(WeighJob{grid_, pieces_.planes().samples, weights(), padded_, spectra_.get()});
    transform_spectra(false);
    const std::vector<LineMedian> medians =
        pieces_.medians({padded_, false}, {spectra_.get()}, 1, periods_);
    pieces_.for_each([&](int piece) {
      PieceFit& fit = fits_[piece];
      fit.lines.clear();
      if (!fit.done) choose_delays(piece, medians);
      fit.done = fit.lines.empty();
    });
    std::vector<DelayLine> lines;
    for (const PieceFit& fit : fits_) lines.insert(lines.end(), fit.lines.begin(), fit.lines.end());
    return lines;
  }

  Curve mode_thresholds(const DelayPlane& plane, int lines) const {
    const Grid runs{1, {lines, divide_up(rates_, PeaksJob::kCost)}};
    const Buffer<float> table = backend_.allocate<float>(runs.samples());
    backend_.run(PeaksJob{runs, plane, table.get()});
    const Curve peaks = backend_.download(table, runs.samples());
    Curve thresholds;
    for (auto run = peaks.begin(); const PieceFit& fit : fits_) {
      float peak = 0;
      for (const auto end = run + std::ssize(fit.lines) * runs.shape.cols; run != end; ++run)
        peak = std::max(peak, *run);
      const float limit = kModeLimit * fit.mode_noise;
      const float strict = std::min(limit * kStrictness * fit.unfitted, peak / kLeastDrop);
      thresholds.push_back(std::max({limit, strict, peak / kMostDrop}));
    }
    return thresholds;
  }

  /// Turns the spectra into the part of the weighted residuals that lies in the sky's modes.
  void keep_sky_modes(const std::vector<DelayLine>& lines) {
    const std::int64_t capacity = std::int64_t{grid_.images} * padded_.shape.cols;
    const Grid sky_grid{grid_.images, {padded_.shape.cols, rates_ + 2}};
    if (!modes_) {
      modes_ = backend_.allocate<float>(2 * capacity * rates_);
      taken_ = backend_.allocate_zeros<std::uint8_t>(sky_grid.samples());
      last_step_ = backend_.allocate_zeros<float>(2 * grid_.samples());
    }
    const auto count = static_cast<int>(lines.size());
    const Buffer<DelayLine> table = backend_.upload(lines);
    const DelayPlane plane{padded_, spectra_.get(), table.get(), rates_, modes_.get()};
    const Grid times{1, {count, pieces_.times()}};
    const Grid modes{1, {count, rates_}};
    const SkyModes sky{sky_grid, taken_.get()};

    backend_.fill(modes_.get(), 0, 2 * modes.samples() * sizeof(float));
    backend_.run(GatherDelaysJob{times, plane, unclipped_.get()});
    backend_.run(TransformLinesJob{modes_.get(), rates_, count, capacity, false});
    const Buffer<float> thresholds = backend_.upload(mode_thresholds(plane, count));
    backend_.run(AdmitModesJob{modes, plane, thresholds.get(), sky});
    backend_.run(
        KeepSkyJob{modes, plane, sky, 1.F / static_cast<float>(rates_ * padded_.shape.cols)});
    backend_.run(TransformLinesJob{modes_.get(), rates_, count, capacity, true});
    clear_spectra();
    backend_.run(ScatterDelaysJob{times, plane});
    transform_spectra(true);
  }

  /// Solves for the mixture of the two steps that leaves the least weighted residual power.
  std::array<float, 2> best_mixture(PieceFit& fit, std::span<const StepSumsJob::Terms> rows,
                                    int round) const {
    std::array<double, 6> sums{};
    for (const StepSumsJob::Terms& row : rows) {
      for (std::size_t term = 0; term < sums.size(); ++term) sums[term] += row[term];
    }
    const auto [fresh_fresh, fresh_last, last_last, fresh_left, last_left, left_left] = sums;
    const double determinant = fresh_fresh * last_last - fresh_last * fresh_last;
    const bool independent = determinant > 1e-4 * fresh_fresh * last_last;
    const double last =
        independent ? (fresh_fresh * last_left - fresh_last * fresh_left) / determinant : 0;
    const double fresh = (fresh_left - last * fresh_last) / fresh_fresh;
    const double removed = fresh * fresh_left + last * last_left;
    fit.moved = !fit.done && std::isfinite(removed);
    const auto improves = [&](const StepSumsJob::Terms& row) {
      const auto [ff, fl, ll, fr, lr, rr] = row;
      return 2 * (fresh * fr + last * lr) - fresh * fresh * ff - 2 * fresh * last * fl -
                 last * last * ll >
             kLeastRowProgress * rr;
    };
    fit.done = !fit.moved || (round + 1 >= kFewestRounds && removed < kLeastProgress * left_left &&
                              std::ranges::none_of(rows, improves));
    if (!fit.moved) return {};
    return {static_cast<float>(fresh), static_cast<float>(last)};
  }

  void take_step(int round) {
    const Steps steps{grid_, pieces_.planes().samples, padded_, spectra_.get(), last_step_.get()};
    const Lines rows = pieces_.each_time();
    const auto table = backend_.allocate<StepSumsJob::Terms>(rows.grid().samples());
    backend_.run(StepSumsJob{rows, steps, weights(), table.get()});
    const auto sums = backend_.download(table, rows.grid().samples());
    std::vector<std::array<float, 2>> mixtures(grid_.images);
    for (int piece = 0; piece < grid_.images; ++piece) {
      mixtures[piece] = best_mixture(
          fits_[piece], std::span(sums).subspan(rows.index(piece, 0), pieces_.times()), round);
    }
    const auto mixture_table = backend_.upload(mixtures);
    backend_.run(TakeStepJob{grid_, steps, mixture_table.get()});
  }

  PieceSet& pieces_;
  Backend& backend_;
  const SkyPrior& prior_;
  Grid grid_;
  Grid padded_;  ///< As (piece, time, padded channel or delay).
  int rates_;
  std::vector<PieceFit> fits_;
  int periods_ = std::clamp(pieces_.times() / kShortestPeriod, 1, kMostPeriods);

  Curve channel_doubts_ = end_doubts(pieces_.bins(), kEndChannelDoubt, pieces_.bin());
  Buffer<float> time_doubts_ = backend_.upload(end_doubts(pieces_.times(), kEndTimeDoubt));
  Buffer<float> unclipped_ = backend_.upload(end_doubts(pieces_.times(), kUnclippedEnds));
  Buffer<float> sky_ = pieces_.upload_band(prior_.sky, 0);
  Buffer<MaskBits> outliers_ = backend_.allocate<MaskBits>(grid_.samples());
  Buffer<float> channel_weights_;
  Buffer<float> spectra_ = backend_.allocate<float>(2 * padded_.samples());
  // These three are made when the first sky is found.
  Buffer<float> modes_;
  Buffer<std::uint8_t> taken_;
  Buffer<float> last_step_;
};

}  // namespace

Curve final_end_doubts(int length, int bin) {
  constexpr float kDoubt = 0.08F;
  constexpr float kFallLength = 3;
  // Along a short axis the modes can follow every sample, so the ends are less in doubt.
  constexpr float kLongAxis = 100;
  const float doubt = kDoubt * std::min(1.F, static_cast<float>(length * bin) / kLongAxis);
  return curve_of(length, [&](int i) {
    const auto distance = static_cast<float>(bin * std::min(i, length - 1 - i));
    return distance < 10 * kFallLength ? doubt * std::exp(-distance / kFallLength) : 0;
  });
}

Buffer<MaskBits> subtract_sky(PieceSet& pieces, const SkyPrior& prior) {
  return SkyFit(pieces, prior).run();
}

}  // namespace rfiscope::residuals
