// The jobs that cut waterfalls into the pieces to which a sky is fitted, and put the residuals
// back.
//
// A piece is laid out as (time, channel), unlike a waterfall. Most of the fit's tables have an
// entry for each channel, and this way they vectorise even in a scan of one time.

#pragma once

#include "core/label_info.h"
#include "primitives/grid.h"
#include "primitives/level.h"

namespace rfiscope {

/// Waterfalls as a sky fit reads them.
struct FitInput {
  Planes planes;
  const float* weights = nullptr;         ///< Optional, as (image, time, channel).
  const LabelInfo* label_info = nullptr;  ///< Optional.
  bool skips_labelled = false;
  bool has_true_zeros = false;  ///< Whether a zero can be a measurement, as in data of few bits.

  /// Returns kInvalid for a missing sample, kLabelled for one to leave out of the fit, or 0. Labels
  /// that were only painted leave nothing out, so that a stroke changes no other label.
  RFISCOPE_SHARED MaskBits state(std::int64_t at) const {
    const MaskBits bits = planes.masks[at];
    const bool painted = label_info != nullptr && (label_info[at] & kPaintedOn) != 0;
    return bits >= kInvalid ? kInvalid : skips_labelled & !painted ? bits : 0;
  }

  RFISCOPE_SHARED Parts<2> value(std::int64_t at) const {
    if (planes.layout.complex) return {{planes.values[2 * at], planes.values[2 * at + 1]}};
    return {{planes.values[at], 0}};
  }

  /// Returns 0 if the file gives no usable weight.
  RFISCOPE_SHARED float weight(int image, Point p) const {
    if (weights == nullptr) return 0;
    const Shape spectra = planes.layout.shape.transposed();
    const float given = weights[image * spectra.samples() + spectra.offset({p.col, p.row})];
    return given > 0 && given <= FLT_MAX ? given : 0;
  }
};

struct ProbedSample {
  Parts<2> value;  ///< Zero if the fit does not use the sample.
  float weight;
};

/// Picks samples from all over each waterfall, by which the host tells its kind and its units.
struct ProbeJob {
  static constexpr int kSamples = 128;

  Grid grid;  ///< One row of kSamples.
  FitInput input;
  ProbedSample* samples = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point index) const {
    const Shape shape = input.planes.layout.shape;
    // Multiples of the golden ratio spread the times evenly.
    const std::uint32_t turn = static_cast<std::uint32_t>(index.col) * 0x9E3779B9U;
    const Point p{static_cast<int>(std::int64_t{shape.rows} * index.col / kSamples),
                  static_cast<int>(std::int64_t{shape.cols} * turn >> 32U)};
    const std::int64_t at = image * shape.samples() + shape.offset(p);
    samples[grid.at(image, index)] = input.state(at) == 0
                                         ? ProbedSample{input.value(at), input.weight(image, p)}
                                         : ProbedSample{};
  }
};

/// Hashes all that a fit reads of each run of samples, so that an earlier fit can be recognised.
struct HashJob {
  static constexpr int kCost = 256;  ///< Also the length of a run.

  Grid grid;  ///< One row, with a point per run.
  FitInput input;
  std::uint64_t* hashes = nullptr;

  RFISCOPE_SHARED void operator()(int image, Point run) const {
    const std::int64_t each = input.planes.layout.samples();
    const std::int64_t first = image * each + std::int64_t{run.col} * kCost;
    const std::int64_t left = (image + 1) * each - first;
    std::uint64_t hash = 0;
    for (int i = 0; i < kCost && i < left; ++i) {
      const Parts<2> value = input.value(first + i);
      const MaskBits state = input.state(first + i);
      std::uint64_t bits = state != 0 ? state : __builtin_bit_cast(std::uint64_t, value);
      if (input.weights != nullptr)
        bits += __builtin_bit_cast(std::uint32_t, input.weights[first + i]) * 0xBF58476D1CE4E5B9;
      hash = ((hash << 23U | hash >> 41U) ^ bits) * 0x9E3779B97F4A7C15;
    }
    hashes[grid.at(image, run)] = hash;
  }
};

/// A rectangle of one scan of a waterfall.
struct Piece {
  int image = 0;
  int first_channel = 0;
  /// Where the piece begins in a table that gives each of its rows a time, or -1 for a gap.
  int first_slot = 0;
  /// The rows and the columns that are put back. The others overlap with neighbouring pieces.
  Span own_rows;
  Span own_cols;
  float scale = 1;         ///< Brings the waterfall's values near 1.
  float weight_scale = 1;  ///< Brings its weights near 1.
};

/// The state of a sample in a channel that holds steady RFI. The fit leaves it out.
inline constexpr MaskBits kSetAside = 4;

/// Pieces of one shape.
struct PiecePlanes {
  Grid grid;
  const Piece* pieces = nullptr;
  const int* time_of_slot = nullptr;
  float* samples = nullptr;    ///< Complex, with no imaginary part in total power.
  MaskBits* states = nullptr;  ///< See FitInput::state and kSetAside.
  float* weights = nullptr;    ///< Null if the waterfalls have none.

  /// Returns a sample's channel and time in its waterfall. The time is -1 in a gap.
  RFISCOPE_SHARED Point locate(int piece, Point p) const {
    return {pieces[piece].first_channel + p.col, time_of_slot[pieces[piece].first_slot + p.row]};
  }
};

struct LoadPiecesJob {
  static constexpr bool kCrossesRows = true;

  Grid grid;
  FitInput input;
  bool total_power = false;
  PiecePlanes target;

  RFISCOPE_SHARED void operator()(int index, Point p) const {
    constexpr float kLargest = 1e15F;  // Leaves room for squares.
    constexpr float kWeightRange = 1e6F;
    const Piece& piece = target.pieces[index];
    const Point from = target.locate(index, p);
    const Shape shape = input.planes.layout.shape;
    Parts<2> value{};
    MaskBits state = kInvalid;
    float weight = 0;
    if (from.col >= 0) {
      const std::int64_t at = piece.image * shape.samples() + shape.offset(from);
      value = input.value(at);
      state = input.state(at);
      weight = input.weight(piece.image, from);
      if (value[0] == 0 && value[1] == 0 && (!input.has_true_zeros || is_zeroed(at, from)))
        state = kInvalid;
    }
    const std::int64_t at = grid.at(index, p);
    target.samples[2 * at] = lanes::clamp(value[0] * piece.scale, -kLargest, kLargest);
    target.samples[2 * at + 1] =
        total_power ? 0 : lanes::clamp(value[1] * piece.scale, -kLargest, kLargest);
    target.states[at] = state;
    if (target.weights == nullptr) return;
    target.weights[at] =
        weight > 0 ? lanes::clamp(weight / piece.weight_scale, 1 / kWeightRange, kWeightRange) : 1;
  }

 private:
  /// Whether a zero is in a run of zeros, along time or frequency, that is too long for noise.
  RFISCOPE_SHARED bool is_zeroed(std::int64_t at, Point p) const {
    const Shape shape = input.planes.layout.shape;
    return is_in_run(at, p.col, shape.cols, 1) || is_in_run(at, p.row, shape.rows, shape.cols);
  }

  RFISCOPE_SHARED bool is_in_run(std::int64_t at, int place, int length, std::int64_t step) const {
    constexpr int kLongRun = 24;
    constexpr int kShortestLine = 8;
    const float* zero = input.planes.values + at;
    int run = 1;
    for (int i = 1; run < kLongRun && i <= place && zero[-i * step] == 0; ++i) ++run;
    for (int i = 1; run < kLongRun && place + i < length && zero[i * step] == 0; ++i) ++run;
    return run == kLongRun || (run == length && length >= kShortestLine);
  }
};

/// Turns what a fit leaves into units of the noise, or of the fit's likely error if that is
/// greater.
struct PieceResiduals {
  PiecePlanes planes;
  // For each channel:
  const float* offsets = nullptr;
  const float* sigmas = nullptr;
  const float* sky = nullptr;  ///< The sky's amplitude.
  // For each time:
  const float* drifts = nullptr;  ///< The factor of the sigmas.
  const float* doubts = nullptr;  ///< The fit's likely error as a share of the sky, for all pieces.

  RFISCOPE_SHARED Parts<2> operator()(int piece, Point p) const {
    const std::int64_t at = planes.grid.at(piece, p);
    const std::int64_t channel = planes.grid.col(piece, p);
    float sigma = sigmas[channel] * drifts[planes.grid.row(piece, p)];
    if (planes.weights != nullptr) sigma /= lanes::sqrt(planes.weights[at]);
    const float scale = 1 / lanes::max(sigma, doubts[p.row] * sky[channel]);
    return {
        {(planes.samples[2 * at] - offsets[channel]) * scale, planes.samples[2 * at + 1] * scale}};
  }
};

/// Writes the residuals as waterfalls, whose labels are those of `masks`.
struct StoreResidualsJob {
  static constexpr bool kCrossesRows = true;

  Grid grid;
  PieceResiduals residuals;
  const MaskBits* masks = nullptr;
  Planes target;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const Piece& own = residuals.planes.pieces[piece];
    const Point to = residuals.planes.locate(piece, p);
    if (!own.own_rows.contains(p.row) || !own.own_cols.contains(p.col) || to.col < 0) return;
    const Shape shape = target.layout.shape;
    const std::int64_t at = own.image * shape.samples() + shape.offset(to);
    const MaskBits missing = residuals.planes.states[grid.at(piece, p)] & kInvalid;
    const Parts<2> value = missing != 0 ? Parts<2>{} : residuals(piece, p);
    for (int part = 0; part < target.parts(); ++part)
      target.values[at * target.parts() + part] = value[part];
    target.masks[at] = masks[at] | missing;
  }
};

/// Computes the residuals' Levels, on the pieces' grid. Missing and labelled samples get kNoLevel.
struct PieceLevelsJob {
  Grid grid;
  PieceResiduals residuals;
  bool total_power = false;
  Level* levels = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const Parts<2> value = residuals(piece, p);
    const Level level = to_level(total_power ? value[0] : power_at(value.data(), 0));
    const bool used = (residuals.planes.states[grid.at(piece, p)] & ~kSetAside) == 0;
    levels[grid.at(piece, p)] = used ? level : kNoLevel;
  }
};

/// Copies the pieces' own levels into the waterfalls', a run of a row at a time.
struct StoreLevelsJob {
  static constexpr int kCost = 32;  ///< Also the length of a run.

  Grid grid;  ///< One point per run.
  PiecePlanes planes;
  const Level* source = nullptr;
  Grid whole;  ///< As (image, time, channel).
  Level* target = nullptr;

  RFISCOPE_SHARED void operator()(int index, Point run) const {
    const Piece& piece = planes.pieces[index];
    const Span cols = piece.own_cols.within({run.col * kCost, kCost});
    const Point to = planes.locate(index, {run.row, cols.first});
    if (!piece.own_rows.contains(run.row) || to.col < 0) return;
    for (int i = 0; i < cols.count; ++i)
      target[whole.at(piece.image, {to.col, to.row}) + i] =
          source[planes.grid.at(index, {run.row, cols.first}) + i];
  }
};

/// Takes differences of neighbouring samples, in which a smooth sky cancels. They are scaled to
/// have the noise power of a sample of weight 1.
struct DifferencesJob {
  Grid grid;  ///< The pieces' shape, less `order` samples along the axis of the differences.
  PiecePlanes source;
  bool along_time = true;
  int order = 2;  ///< 1 or 2.
  float* differences = nullptr;
  MaskBits* masks = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    const std::int64_t step = along_time ? source.grid.shape.cols : 1;
    const std::int64_t a = source.grid.at(piece, p);
    const std::int64_t b = a + step;
    const std::int64_t c = a + order * step;
    const auto middle = static_cast<float>(order);
    const float last = middle - 1;
    const float* weights = source.weights;
    const float scale =
        1 / lanes::sqrt(1 / weight_at(weights, a) + middle * middle / weight_at(weights, b) +
                        last / weight_at(weights, c));
    const std::int64_t at = source.grid.at(piece, p);
    for (int part = 0; part < 2; ++part) {
      const float* x = source.samples + part;
      differences[2 * at + part] = (x[2 * a] - middle * x[2 * b] + last * x[2 * c]) * scale;
    }
    masks[at] = source.states[a] | source.states[b] | source.states[c];
  }
};

/// Subtracts a level from each channel's real parts and scales the channel, in place. Then it
/// subtracts a level from each time.
struct FlattenPiecesJob {
  Grid grid;
  PiecePlanes planes;
  const float* channel_levels = nullptr;
  const float* scales = nullptr;
  const MaskBits* channel_states = nullptr;  ///< Added to the samples' states.
  const float* time_levels = nullptr;

  RFISCOPE_SHARED void operator()(int piece, Point p) const {
    constexpr float kLargest = 1e9F;  // Leaves room for the squares of Fourier transforms.
    const std::int64_t at = grid.at(piece, p);
    const std::int64_t channel = grid.col(piece, p);
    const float re = (planes.samples[2 * at] - channel_levels[channel]) * scales[channel];
    const float im = planes.samples[2 * at + 1] * scales[channel];
    planes.samples[2 * at] =
        lanes::clamp(re - time_levels[grid.row(piece, p)], -kLargest, kLargest);
    planes.samples[2 * at + 1] = lanes::clamp(im, -kLargest, kLargest);
    planes.states[at] |= channel_states[channel];
  }
};

}  // namespace rfiscope
