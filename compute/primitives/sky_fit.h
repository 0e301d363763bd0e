// The jobs of one round of the sky fit, in their order. residuals/sky_fit.cpp explains the method.

#pragma once

#include "primitives/detection.h"
#include "primitives/pieces.h"

namespace rfiscope {

/// Compares each residual's power with what the noise and the unfitted sky can explain, and begins
/// the mask of outliers: kInvalid where a sample is not used, and kLabelled at a plain outlier.
struct MisfitJob {
  Grid grid;
  PiecePlanes planes;
  const float* expected = nullptr;    ///< For each channel.
  const float* sky = nullptr;         ///< The sky's power in each channel.
  const float* end_doubts = nullptr;  ///< For each time, the share of `sky` that is added.
  Level* levels = nullptr;
  MaskBits* outliers = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const std::int64_t at = grid.at(piece, p);
    const std::int64_t channel = grid.col(piece, p);
    const float weight = weight_at(planes.weights, at);
    const float ratio = power_at(planes.samples, at) * weight /
                        (expected[channel] + end_doubts[p.row] * sky[channel]);
    levels[at] = to_level(ratio);
    const MaskBits lone = ratio > kLonePower ? kLabelled : 0;
    outliers[at] = planes.states[at] != 0 ? kInvalid : lone;
  }
};

/// Unmasks the insides of blobs: masked regions that are thick both in time and in frequency, and
/// no brighter than the sky. RFI is seldom like that, but sky that was masked by mistake is.
struct ReleaseBlobsJob {
  static constexpr int kReach = 6;

  Grid grid;  ///< `whole` without kReach columns at each side.
  Grid whole;
  const float* residuals = nullptr;
  const float* sky = nullptr;  ///< The sky's power in each channel.
  const MaskBits* outliers = nullptr;
  MaskBits* released = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point inner) const {
    const Point p{inner.row, inner.col + kReach};
    const std::int64_t at = whole.at(piece, p);
    const int below = whole.shape.rows - 1 - p.row;
    const MaskBits* own = outliers + at;
    const MaskBits* up = own - (p.row < kReach ? p.row : kReach) * whole.shape.cols;
    const MaskBits* down = own + (below < kReach ? below : kReach) * whole.shape.cols;
    const MaskBits inside = own[0] & own[-kReach] & own[kReach] & up[0] & down[0] &
                            up[-kReach / 2] & up[kReach / 2] & down[-kReach / 2] &
                            down[kReach / 2] & kLabelled;
    const bool faint = power_at(residuals, at) < 2 * sky[whole.col(piece, p)];
    released[at] = own[0] ^ (faint ? inside : 0);
  }
};

/// A sample's weight in the least-squares fit. None exceeds 1, which bounds the noise of the modes.
struct FitWeights {
  Grid grid;
  const MaskBits* outliers = nullptr;
  const float* weights = nullptr;
  const float* channel_weights = nullptr;

  RFISCOPE_SHARED float operator()(int piece, Point p) const {
    const std::int64_t at = grid.at(piece, p);
    const float weight =
        lanes::min(weight_at(weights, at), 1) * channel_weights[grid.col(piece, p)];
    return outliers[at] == 0 ? weight : 0.F;
  }
};

/// Copies the weighted residuals into the longer rows of `padded`, which must be zeroed.
struct WeighJob {
  Grid grid;
  const float* residuals = nullptr;
  FitWeights weights;
  Grid padded;
  float* spectra = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const std::int64_t from = grid.at(piece, p);
    const std::int64_t to = padded.at(piece, p);
    const float weight = weights(piece, p);
    spectra[2 * to] = residuals[2 * from] * weight;
    spectra[2 * to + 1] = residuals[2 * from + 1] * weight;
  }
};

/// Fourier transforms contiguous complex lines in place, without normalising them.
struct TransformLinesJob {
  float* samples = nullptr;
  int length = 0;  ///< 1, or a multiple of 8.
  std::int64_t lines = 0;
  /// The lines that `samples` has room for. A GPU transforms them all, so that one plan serves.
  std::int64_t capacity = 0;
  bool inverse = false;
};

/// A delay at which a piece has sky.
struct DelayLine {
  int piece = 0;
  int delay = 0;
  float most_power = 0;  ///< Any more at one time is a burst, and is clipped.
};

/// The times of some delays, a row for each, which a transform turns into fringe rates. Odd times
/// are negated, which puts the rate zero in the middle of the row.
struct DelayPlane {
  Grid padded;  ///< The grid of `spectra`, as (piece, time, delay).
  float* spectra = nullptr;
  const DelayLine* lines = nullptr;
  int rates = 0;
  float* modes = nullptr;

  RFISCOPE_SHARED std::int64_t mode_at(Point p) const {
    return std::int64_t{p.row} * rates + p.col;
  }
  RFISCOPE_SHARED std::int64_t spectrum_at(Point p) const {
    return padded.at(lines[p.row].piece, {p.col, lines[p.row].delay});
  }
  RFISCOPE_SHARED static float sign(Point p) { return p.col % 2 == 0 ? 1.F : -1.F; }
};

/// Fills the modes, which must be zeroed, from the spectra.
struct GatherDelaysJob {
  static constexpr bool kCrossesRows = true;

  Grid grid;  ///< One image, as (line, time).
  DelayPlane plane;
  /// For each time, a share that passes the clipping. The sky fits worst at the first and the last.
  const float* unclipped = nullptr;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const std::int64_t from = plane.spectrum_at(p);
    const float room = plane.lines[p.row].most_power / (power_at(plane.spectra, from) + 1e-20F);
    const float share = room >= 1 ? 1 : lanes::min(lanes::sqrt(room) + unclipped[p.col], 1);
    for (int part = 0; part < 2; ++part) {
      plane.modes[2 * plane.mode_at(p) + part] =
          plane.spectra[2 * from + part] * share * DelayPlane::sign(p);
    }
  }
};

/// Finds the greatest power in each run of a line's modes.
struct PeaksJob {
  static constexpr int kCost = 64;  ///< Also the length of a run.

  Grid grid;  ///< One image, as (line, run).
  DelayPlane plane;
  float* peaks = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point run) const {
    float peak = 0;
    for (int rate = run.col * kCost; rate < (run.col + 1) * kCost && rate < plane.rates; ++rate)
      peak = lanes::max(peak, power_at(plane.modes, plane.mode_at({run.row, rate})));
    peaks[grid.at(image, run)] = peak;
  }
};

/// Which modes have been taken for sky so far. A row has an unused entry at each end.
struct SkyModes {
  Grid grid;  ///< As (piece, delay, rate + 1).
  std::uint8_t* taken = nullptr;

  /// The delays are periodic, and `delay` may be one beyond either end.
  RFISCOPE_SHARED std::uint8_t* row(int piece, int delay) const {
    const int wrapped = delay < 0 ? grid.shape.rows - 1 : delay < grid.shape.rows ? delay : 0;
    return taken + grid.at(piece, {wrapped, 1});
  }
};

/// Takes the modes above their piece's threshold for sky.
struct AdmitModesJob {
  Grid grid;  ///< One image, as (line, rate).
  DelayPlane plane;
  const float* thresholds = nullptr;
  SkyModes sky;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const DelayLine& line = plane.lines[p.row];
    sky.row(line.piece, line.delay)[p.col] |=
        power_at(plane.modes, plane.mode_at(p)) > thresholds[line.piece] ? 1 : 0;
  }
};

/// Scales the sky's modes and their neighbours, and zeroes all others.
struct KeepSkyJob {
  Grid grid;  ///< One image, as (line, rate).
  DelayPlane plane;
  SkyModes sky;
  float scale = 1;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    const DelayLine& line = plane.lines[p.row];
    int near = 0;
    for (int offset = -1; offset <= 1; ++offset) {
      const std::uint8_t* taken = sky.row(line.piece, line.delay + offset) + p.col;
      near |= taken[-1] | taken[0] | taken[1];
    }
    const float factor = near != 0 ? scale : 0.F;
    plane.modes[2 * plane.mode_at(p)] *= factor;
    plane.modes[2 * plane.mode_at(p) + 1] *= factor;
  }
};

/// The inverse of GatherDelaysJob. The spectra must be zeroed.
struct ScatterDelaysJob {
  static constexpr bool kCrossesRows = true;

  Grid grid;  ///< One image, as (line, time).
  DelayPlane plane;

  RFISCOPE_SHARED void operator()(int /*image*/, Point p) const {
    for (int part = 0; part < 2; ++part) {
      plane.spectra[2 * plane.spectrum_at(p) + part] =
          plane.modes[2 * plane.mode_at(p) + part] * DelayPlane::sign(p);
    }
  }
};

/// The residuals, a new step towards the sky, and the last round's step.
struct Steps {
  Grid grid;
  float* residuals = nullptr;
  Grid padded;
  const float* fresh = nullptr;  ///< On the grid `padded`.
  float* last = nullptr;
};

/// Sums the weighted inner products from which the best mixture of the two steps follows.
struct StepSumsJob {
  enum Term : std::uint8_t { fresh_fresh, fresh_last, last_last, fresh_left, last_left, left_left };
  using Terms = std::array<float, 6>;

  Lines lines;  ///< Rows.
  Steps steps;
  FitWeights weights;
  Terms* sums = nullptr;

  RFISCOPE_SHARED Terms terms(int piece, Point p, int /*line*/) const {
    const std::int64_t at = steps.grid.at(piece, p);
    const float* fresh = steps.fresh + 2 * steps.padded.at(piece, p);
    const float* last = steps.last + 2 * at;
    const float* left = steps.residuals + 2 * at;
    const float weight = weights(piece, p);
    const auto dot = [weight](const float* a, const float* b) {
      return weight * (a[0] * b[0] + a[1] * b[1]);
    };
    return {dot(fresh, fresh), dot(fresh, last), dot(last, last),
            dot(fresh, left),  dot(last, left),  dot(left, left)};
  }
};

/// Subtracts a mixture of the two steps from the residuals, and keeps it as the last step.
struct TakeStepJob {
  Grid grid;
  Steps steps;
  const std::array<float, 2>* mixtures = nullptr;  ///< Each piece's factors of fresh and last.

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const std::int64_t at = 2 * grid.at(piece, p);
    const float* fresh = steps.fresh + 2 * steps.padded.at(piece, p);
    for (int part = 0; part < 2; ++part) {
      const float step =
          mixtures[piece][0] * fresh[part] + mixtures[piece][1] * steps.last[at + part];
      steps.last[at + part] = step;
      steps.residuals[at + part] -= step;
    }
  }
};

}  // namespace rfiscope
