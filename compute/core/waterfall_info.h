// What stages need to know about a waterfall besides its samples and its layout.

#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <memory>
#include <vector>

namespace rfiscope {

/// The integer type in which a file stores its data. `bits` is 0 for floating point.
struct IntegerFormat {
  int bits = 0;
  bool is_signed = false;

  double full_scale() const { return std::ldexp(1.0, is_signed ? bits - 1 : bits); }
  auto operator<=>(const IntegerFormat&) const = default;
};

struct WaterfallAxes;

/// The properties that differ between the waterfalls of one batch.
struct WaterfallIdentity {
  std::uint64_t own_key = 0;       ///< Seeds the waterfall's own random draws.
  std::uint64_t baseline_key = 0;  ///< Seeds the draws that a baseline's polarisations share.
  bool holds_powers = false;       ///< Real even if stored as complex, like an autocorrelation.
  std::shared_ptr<const WaterfallAxes> axes;  ///< Null for an array of unknown origin.
};

/// The properties that all waterfalls of a batch share.
struct WaterfallInfo {
  IntegerFormat integers;
  std::array<bool, 3> uneven{};  ///< Whether each axis's spacing varies.
  bool has_units = false;        ///< Whether the frequencies and times are known.
  int pols = 1;                  ///< The number of consecutive waterfalls per baseline.
  std::vector<int> scan_starts;  ///< The time index at which each scan after the first begins.
  bool painted = false;          ///< Whether there are manual edits, which flaggers must respect.
  /// Where each segment after the first begins: another file, or a later run of the selected times.
  std::vector<int> file_starts;

  auto operator<=>(const WaterfallInfo&) const = default;
};

}  // namespace rfiscope
