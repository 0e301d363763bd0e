// What a file holds (bands, baselines, times and names), as known without reading its data.

#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/axis.h"
#include "core/files.h"
#include "core/shared_list.h"
#include "core/time_scale.h"
#include "core/waterfall_info.h"

namespace rfiscope {

/// Antenna numbers as stored. Both are -1 without baselines; only `ant2` is in per-antenna data.
struct Baseline {
  int ant1 = -1;
  int ant2 = -1;

  bool known() const { return ant1 >= 0; }
  bool is_auto() const { return known() && ant1 == ant2; }
  bool is_cross() const { return ant2 >= 0 && ant1 != ant2; }
  Baseline reversed() const { return {ant2, ant1}; }
  auto operator<=>(const Baseline&) const = default;
};

/// "24-25", or "antenna 24".
std::string name_of(Baseline baseline);

/// A spectral window.
struct Band {
  int spw = 0;
  Axis frequencies_hz;
  std::vector<std::string> pols;
  /// The file's own number for the window, if it differs from `spw`.
  std::optional<int> stored_id;

  int id() const { return stored_id.value_or(spw); }
};

/// Tells apart waterfalls of one baseline and window: those of other feeds, of other subarrays, or
/// of fields that were observed at the same time.
struct Variant {
  std::string name;  ///< Such as "feed 2" or "subarray 2, field 1".
  /// Empty unless the antenna numbers mean other antennas than in the rest of the file.
  std::map<int, std::string> antenna_names;

  bool operator==(const Variant&) const = default;
};

/// The scan number and the field that was observed at one time.
struct ScanField {
  static constexpr int kNone = INT32_MIN;

  int scan = kNone;
  int field = kNone;

  auto operator<=>(const ScanField&) const = default;
};

/// The times of some of a file's baselines. In most files they all have the same.
struct Timeline {
  Axis times_jd;
  std::vector<ScanField> scan_fields;  ///< One for each time, or none.
};

/// One baseline in one band: a waterfall for each of the band's polarisations.
struct BaselineTrack {
  int band = 0;
  Baseline baseline;
  int timeline = 0;
  int index = 0;  ///< Tells apart the images of a plain array, or the variants of a baseline.

  bool operator==(const BaselineTrack&) const = default;
};

struct Catalogue {
  std::string name;  ///< The path as it was given.
  std::string format;
  std::optional<std::string> telescope;
  bool complex = true;
  /// How many rows must be decompressed to read one of them. Unset if reading a few baselines may
  /// cost as much as reading all; passes are then as large as the memory allows.
  std::optional<int> rows_per_chunk;
  bool has_weights = false;  ///< Whether the file gives inverse variances, in any unit.
  IntegerFormat integers;
  bool cubes = false;  ///< Whether the polarisations are the slices of a cube.
  Axis times_jd;       ///< The distinct times of the whole file.
  TimeScale time_scale;
  /// For each of `times_jd`, the times that it holds for, if a calibration file gives those.
  std::vector<Range> time_ranges;
  std::vector<Band> bands;
  std::vector<Timeline> timelines;
  SharedList<BaselineTrack> tracks;  ///< Sorted by band, then by baseline.
  std::map<int, Variant> variants;   ///< Keyed by track `index`. Empty if no baseline has several.
  std::map<int, std::string> antenna_names;
  std::string source;  ///< What was observed, in a file that has no fields. It may be empty.
  std::map<int, std::string> fields;  ///< The names, possibly empty, of the fields with data.
  std::set<int> scans;
  std::vector<std::string> columns;  ///< A Measurement Set's data columns, the chosen one first.
  /// The files besides `name` that hold its data: a table's files, or a virtual array's sources.
  std::vector<Path> parts;
  /// A message for the user, set if another program is in the middle of writing the file.
  std::optional<std::string> half_written;
  std::vector<std::string> warnings;

  const Axis& times_of(const BaselineTrack& track) const {
    return timelines[track.timeline].times_jd;
  }
  /// Whether the file is about an observation's flags, and is no observation itself.
  bool holds_flags() const {
    return format == "uvflag" || format == "calh5" || format == "calfits";
  }
  std::vector<Baseline> baselines() const;
  /// Returns a baseline's tracks in a band: one for each variant.
  std::span<const BaselineTrack> tracks_of(int band, Baseline baseline) const;
  /// Returns the name of the observed source, or the field's number if it has no name.
  std::string source_at(ScanField scan_field) const;
  Range utc_range() const {
    return {time_scale.to_utc(times_jd.front()), time_scale.to_utc(times_jd.back())};
  }
};

/// The one file's name, or "this set of files".
std::string name_of(std::span<const Catalogue* const> files);
/// "64 channels from 100 to 198.4375 MHz".
std::string describe(const Band& band);
/// "from 2017-12-28 19:18:32 to 2017-12-28 19:28:23 UTC".
std::string describe_times(Range jd);

/// The name for a polarisation code of UVH5, UVFITS or UVFlag.
std::string polarisation_name(int code);
/// The inverse; 0 if there is no code. PSRFITS's AA, BB, CR and CI take those of XX, YY, XY and YX.
int polarisation_code(const std::string& name);

}  // namespace rfiscope
