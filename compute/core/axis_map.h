// Tracks how an image's axes relate to those of the stored waterfall as stages transform it.

#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace rfiscope {

/// Maps an image's index on one axis to a waterfall sample, or after an FFT to cycles per sample.
/// The map has no physical units, so that waterfalls of any band can share a batch.
struct AxisMap {
  double first = 0;
  double step = 1;

  /// Returns the map of an axis that a rotation has mixed with another. It is not defined.
  static AxisMap none() { return {NAN, NAN}; }
  bool is_defined() const { return !std::isnan(step); }
  double at(double index) const { return first + step * index; }
  /// Returns the lowest waterfall sample to which sample `index` is the nearest.
  double border(double index) const { return std::ceil(at(index - 0.5) - 1e-6); }
  /// Returns the map of new samples that start at index `offset` and lie `ratio` old ones apart.
  AxisMap sampled(double offset, double ratio) const { return {at(offset), step * ratio}; }
  AxisMap reversed(int length) const { return sampled(length - 1, -1); }
  bool operator==(const AxisMap& other) const {
    return is_defined() ? first == other.first && step == other.step : !other.is_defined();
  }
};

using AxisMaps = std::array<AxisMap, 3>;

/// The quantity along an axis, which is the same for all images of a batch.
struct AxisMeaning {
  enum class Domain : std::uint8_t {
    stored,
    reciprocal,  ///< After a Fourier transform.
    offset,      ///< After two transforms: distances remain, but the origin is lost.
  };

  std::string label;
  bool renamed = false;
  Domain domain = Domain::stored;
  bool shifted = false;       ///< Whether bin 0 is in the middle.
  int length_before_r2c = 0;  ///< The length before a real-to-complex FFT; otherwise 0.
  bool may_be_mixed = false;
  bool approximate = false;  ///< An elastic deformation has displaced the samples.

  bool operator==(const AxisMeaning&) const = default;
};

using AxisMeanings = std::array<AxisMeaning, 3>;

/// The names of the axes as stored, and after a Fourier transform.
inline constexpr std::array kStoredLabels{"slice", "frequency", "time"};
inline constexpr std::array kReciprocalLabels{"slice_rate", "delay", "fringe_rate"};

}  // namespace rfiscope
