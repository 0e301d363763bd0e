// The axes of a baseline's selected waterfalls, and where in the files their samples lie.

#pragma once

#include <complex>

#include "catalogue/catalogue.h"
#include "core/batch.h"
#include "core/tile.h"
#include "core/waterfall_axes.h"

namespace rfiscope {

/// Consecutive times of one file.
struct Segment {
  int file = 0;
  Span times;

  bool operator==(const Segment&) const = default;
};

/// A time index that starts a new scan or follows a gap.
struct Break {
  int time = 0;
  bool new_scan = false;
};

/// A baseline's chosen polarisations in one window. No batch splits them.
struct WaterfallGroup {
  /// A polarisation as the files store it.
  struct Product {
    int index = 0;  ///< An index into the band's `pols`.
    std::string name;
  };

  struct Pol : Product {
    /// A Stokes parameter that the files lack has no index, and is the sum of two terms.
    std::vector<std::pair<Product, std::complex<float>>> terms;

    /// Returns the polarisation itself, or those that it is made of.
    std::vector<Product> products() const;
  };

  struct TileOf : Tile {
    std::shared_ptr<const WaterfallGroup> group;
  };

  int series = 0;
  Baseline baseline;
  int index = 0;                       ///< The image of a plain array, or the baseline's variant.
  std::optional<std::string> variant;  ///< The variant's name; unset if the file has no variants.
  int spw = 0;
  std::vector<Pol> pols;
  Span channels;  ///< Indices in the band.
  Axis frequencies_hz;
  Axis times_jd;
  TimeScale time_scale;
  bool complex = true;
  int track = 0;  ///< The same in all the files.
  SharedList<Segment> segments;
  std::shared_ptr<const std::vector<int>> scan_starts;  ///< See WaterfallInfo. May be null.
  IntegerFormat integers;
  bool cube = false;                   ///< Whether the polarisations are the slices of one image.
  std::shared_ptr<const TileOf> tile;  ///< Null unless this is a tile of a larger group.

  /// Returns the group that this is a tile of, or else itself.
  const WaterfallGroup& whole() const { return tile ? *tile->group : *this; }
  /// Returns where its samples lie in `whole`.
  Tile place() const { return tile ? Tile(*tile) : Tile::covering(layout().shape); }

  Layout layout() const { return {{frequencies_hz.size(), times_jd.size()}, 1, complex}; }
  /// The layout of one pipeline input: a waterfall, or a cube of all the polarisations.
  Layout image_layout() const;
  int images() const { return cube ? 1 : static_cast<int>(pols.size()); }
  /// Whether a polarisation is real even if stored as complex, as XX of an autocorrelation is.
  bool holds_powers(int pol) const;
  /// `index` is kSliceAxis, kRowAxis or kColAxis.
  Axis axis(int index) const;
  /// Like `axis`, but with the times in UTC, for display.
  Axis shown_axis(int index) const;
  WaterfallInfo info(bool painted = false) const;
  WaterfallAxes axes() const;
  std::vector<Break> breaks() const;

  WaterfallGroup part(Point corner, Shape shape) const;
  /// Returns the largest shape of at most `samples`. It has all channels if 128 times still fit.
  Shape shape_within(std::int64_t samples) const;
};

/// "24-25" or "24-25 feed 2", or "image 3" in a plain array.
std::string name_of(const WaterfallGroup& group);

std::int64_t samples_of(std::span<const WaterfallGroup> groups);
/// Returns the most channels and the most times that any of the groups has.
Shape largest_of(std::span<const WaterfallGroup> groups);

/// Returns the longest of the `members`, its time axis extended to the union of all their times.
WaterfallGroup group_with_all_times(std::span<const WaterfallGroup> all,
                                    std::span<const int> members);

/// Returns where each of the times that `part` holds lies among `all`, which are those of
/// `group_with_all_times`. `part` may be a tile.
std::vector<int> places_of_times(const WaterfallGroup& part, const Axis& all);

}  // namespace rfiscope
