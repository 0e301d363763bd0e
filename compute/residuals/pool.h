// Pools the residuals of an observation's baselines, which together show RFI too faint for any one.

#pragma once

#include <map>

#include "core/waterfall_axes.h"
#include "residuals/whitening.h"

namespace rfiscope::residuals {

/// Returns a sum of residuals' levels as a standard normal score. They are real if `total_power`.
float score_of_sum(double levels, double count, bool total_power);

/// Turns scores, as (time, channel), into Levels with no bias in any channel or at any time, and a
/// sigma of at most 1.
/// NaN becomes kNoLevel.
std::vector<Level> standardized_scores(std::vector<float> scores, Shape shape);

/// The pooled evidence of one spectral window, or of one tile of it.
class PooledScores {
 public:
  /// `levels` has a row for each of the ascending `times_jd`.
  PooledScores(std::vector<double> times_jd, Span channels, std::vector<Level> levels)
      : times_jd_(std::move(times_jd)), channels_(channels), levels_(std::move(levels)) {}

  /// Sets those of a waterfall's levels, as (time, channel), that it has scores for.
  void copy_to(const WaterfallAxes& axes, std::span<Level> levels) const;

 private:
  std::vector<double> times_jd_;
  Span channels_;
  std::vector<Level> levels_;
};

/// The result of a flagger's first pass.
struct Pool {
  /// A spectral window, and whether its autocorrelations or its cross-correlations are meant.
  using Key = std::pair<WaterfallAxes::Window, bool>;

  /// Returns the levels at a waterfall's times and channels, as (time, channel), or none.
  std::vector<Level> levels_at(const WaterfallAxes& axes, bool of_autos) const;

  std::multimap<Key, PooledScores> scores;
  /// On the host. It spares the second pass some of the fits of the first.
  std::shared_ptr<FitCache> fits;
};

/// Adds up the batches of a first pass. The sums are integers, so their order does not matter.
class PoolBuilder {
 public:
  /// `mask` has the RFI that was found in `levels`.
  void add(const PipelineBatch& batch, const ResidualLevels& levels, const Buffer<MaskBits>& mask);
  Pool finish() &&;

 private:
  struct Cell {
    std::int32_t total = 0;  ///< The sum of the levels that are not labelled.
    std::int32_t labelled_total = 0;
    std::uint16_t unlabelled = 0;
    std::uint16_t labelled = 0;
  };
  struct Sums {
    Span channels;
    int pols = 1;
    int waterfalls = 0;
    std::map<double, std::vector<Cell>> by_time;
  };

  void add_waterfall(const WaterfallAxes& axes, Region own, int pols, const Level* levels,
                     const MaskBits* mask);
  static void add_spectrum(const Level* levels, const MaskBits* mask, std::span<Cell> cells);
  void finish_sums();

  std::map<Pool::Key, Sums> sums_;  ///< Only those of the window and the tile that are being read.
  Point tile_corner_;
  Pool pool_{.fits = std::make_shared<FitCache>()};
  std::int64_t cached_bytes_ = 0;
};

}  // namespace rfiscope::residuals
