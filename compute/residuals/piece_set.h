// Pieces of waterfalls that are fitted together, and the robust statistics of their lines.

#pragma once

#include "core/threads.h"
#include "primitives/backend.h"
#include "primitives/lines.h"
#include "primitives/pieces.h"
#include "residuals/curves.h"

namespace rfiscope::residuals {

/// A curve for each piece.
using Curves = std::vector<Curve>;

/// Holds pieces of one shape and kind in a back end's memory. Each piece's result is its own,
/// whichever others are in the set.
class PieceSet {
 public:
  /// The most memory that fitting takes.
  static constexpr std::int64_t kBytesPerSample = 56;

  /// `shape` is (times, channels).
  PieceSet(Backend& backend, const FitInput& input, const std::vector<Piece>& pieces, Shape shape,
           const int* time_of_slot, bool total_power);

  Backend& backend() const { return backend_; }
  const PiecePlanes& planes() const { return planes_; }
  const Grid& grid() const { return planes_.grid; }
  int count() const { return grid().images; }
  int times() const { return grid().shape.rows; }
  int channels() const { return grid().shape.cols; }
  bool total_power() const { return total_power_; }
  /// Curves along the band have an entry for each bin of so many channels. It is 1 unless
  /// visibilities have so few times that a channel alone tells nothing.
  int bin() const { return bin_; }
  int bins() const { return divide_up(channels(), bin_); }
  /// The width of running medians along the band, in bins.
  int width() const { return std::max(5, smoothing_width(channels(), times()) / bin_ | 1); }
  Lines each_channel() const { return {grid(), false}; }
  Lines each_time() const { return {grid(), true}; }

  /// Calls `visit(piece)` for every piece, on all threads.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_task(count(), count() > 1,
                  [&](std::int64_t piece) { visit(static_cast<int>(piece)); });
  }
  /// Returns `make(piece)` for every piece.
  template <class Make>
  Curves curves(const Make& make) const {
    Curves all(count());
    for_each([&](int piece) { all[piece] = make(piece); });
    return all;
  }
  /// Joins curves into one table for a job. Unknown entries become `unknown`.
  Buffer<float> upload(const Curves& curves, float unknown) const;
  /// The same for curves along the band, which it interpolates to an entry for each channel.
  Buffer<float> upload_band(const Curves& curves, float unknown) const;

  /// The samples' weighted powers, or their real parts, wherever `masks` is 0.
  LineValues powers(const MaskBits* masks) const {
    return {planes_.samples, masks, true, planes_.weights};
  }
  LineValues real_parts(const MaskBits* masks) const { return {planes_.samples, masks, false}; }

  /// Divides each bin of lines into `parts`, and returns their medians as (part, piece, bin).
  std::vector<LineMedian> medians(const Lines& lines, const LineValues& values, int bin = 1,
                                  int parts = 1) const;
  /// Estimates each bin's mean power without its outliers. A bin is unknown unless more than
  /// `least_share` of its samples count. The estimates' median over the bins is unbiased.
  Curves mean_powers(const LineValues& powers, float least_share = 0) const;
  /// The same for the differences of neighbouring samples, which measures the noise under a sky.
  Curves noise_powers(bool along_time, int order) const;
  /// Returns each time's mean power, where `masks` is 0. A time that is mostly masked is unknown.
  Curves powers_by_time(const MaskBits* masks) const;
  /// Returns each line's mean real part, with the samples clipped to within `reaches` of its
  /// median.
  Curves clipped_means(const Lines& lines, const MaskBits* masks, const Curves& reaches) const;

  /// Runs FlattenPiecesJob. Empty curves stand for zeros, and `set_aside` marks bins.
  void flatten(const Curves& channel_levels, const Curves& scales,
               const std::vector<std::vector<bool>>& set_aside, const Curves& time_levels);

 private:
  std::vector<TrimmedSumsJob::Terms> trimmed_sums(const Lines& lines, const LineValues& values,
                                                  const Curves& centres,
                                                  const Buffer<float>& reaches) const;
  Buffer<float> upload_or_zeros(const Curves& curves, const Lines& lines) const;

  Backend& backend_;
  bool total_power_;
  int bin_ = 1;
  Buffer<Piece> pieces_;
  Buffer<float> samples_;
  Buffer<MaskBits> states_;
  Buffer<float> weights_;
  PiecePlanes planes_;
};

/// Estimates the mean of noise powers from their median. The noise is real if `total_power`.
float mean_power_of(LineMedian median, bool total_power);

}  // namespace rfiscope::residuals
