// The frequencies or times of the samples along one axis of a waterfall.

#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "core/geometry.h"

namespace rfiscope {

/// A double resolves a Julian date to only 40 µs, which is longer than a fast filterbank's sample.
using PreciseCoordinate = long double;

/// Holds either a table of coordinates, which copies share, or a start and a step.
class Axis {
 public:
  Axis() = default;
  explicit Axis(const std::vector<double>& values);
  static Axis precise(std::vector<PreciseCoordinate> values);
  /// Makes an evenly spaced axis, which needs no table however long it is.
  Axis(int size, PreciseCoordinate first, double step)
      : size_(size), first_(first), step_(step), spacing_(step) {}
  /// Makes an axis for data without coordinates: the indices stand in for them.
  static Axis unknown(int size);

  int size() const { return size_; }
  bool known() const { return known_; }
  /// Returns 0 if the coordinates are in a table.
  double step() const { return step_; }
  PreciseCoordinate exact(int index) const;
  double operator[](int index) const { return static_cast<double>(exact(index)); }
  double step_to(int index) const { return static_cast<double>(exact(index) - exact(index - 1)); }
  double front() const { return (*this)[0]; }
  double back() const { return (*this)[size_ - 1]; }
  bool descends() const { return size_ > 1 && back() < front(); }
  /// Whether the coordinates strictly rise or strictly fall.
  bool monotonic() const;
  /// Like `monotonic`, but a coordinate may repeat.
  bool sorted() const;

  /// The typical step between neighbouring coordinates; 1 if the axis has only one.
  double spacing() const { return spacing_ != 0 ? spacing_ : 1; }
  /// Whether every step equals `spacing`, to within 1% plus `slack`.
  bool even(double slack = 0) const { return unevenness_ <= std::abs(spacing_) / 100 + slack; }

  bool finite() const;
  Axis slice(Span part) const;
  static Axis joined(std::span<const Axis> parts);

  /// Interpolates the coordinate at a fractional index, and extrapolates beyond the ends.
  double at(double position) const;
  Axis shifted(double offset) const;
  /// The inverse of `at`, for a sorted axis of two samples or more.
  double position_of(double value) const;

  /// Compares tables by address, so axes that were built separately may compare unequal.
  bool operator==(const Axis&) const = default;

 private:
  /// The first sample after a gap in an otherwise evenly spaced axis.
  struct Restart {
    int index;
    PreciseCoordinate value;
  };

  void measure_spacing();

  int size_ = 0;
  PreciseCoordinate first_ = 0;
  double step_ = 0;
  double spacing_ = 0;
  double unevenness_ = 0;
  bool known_ = true;
  std::shared_ptr<const std::vector<PreciseCoordinate>> table_;
  std::shared_ptr<const std::vector<Restart>> restarts_;
};

/// Returns the indices of the ascending Julian dates that lie in `range`, ends included.
Span times_between(const Axis& jd, Range range);

}  // namespace rfiscope
