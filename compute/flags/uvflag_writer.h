// Writes flags as a UVFlag file that pyuvdata's `apply_uvflag` puts on the right samples.

#pragma once

#include "flags/flag_spool.h"
#include "flags/uvflag_channels.h"
#include "storage/hdf5/node.h"

namespace rfiscope {

/// Lays groups out as a UVFlag file: a row for each baseline and time, with the windows side by
/// side. Cells of that grid that no group covers are flagged.
class UvflagWriter {
 public:
  /// Throws an Error unless `groups`, of one series, fit in one file. Refers to `observation`.
  UvflagWriter(Observation& observation, std::span<const WaterfallGroup> groups);

  /// The spools hold those groups or parts of them. Where spools overlap, the later one wins.
  void write(const PendingFile& pending, std::span<const FlagSpool* const> spools,
             const std::string& history, const Progress& progress) const;

 private:
  struct Row {
    PreciseCoordinate jd;  ///< A Julian date on the observation's time scale.
    Baseline baseline;
    int repeat;  ///< See `Reader::repeat_of`.
    auto operator<=>(const Row&) const = default;
  };

  template <class Visit>
  void for_each_spectrum(std::span<const WaterfallGroup> groups, Visit visit) const;
  void lay_out_rows(std::span<const WaterfallGroup> groups);
  std::vector<FlagSpool::Entry> entries_of(std::span<const WaterfallGroup> groups) const;
  std::int64_t row_count() const { return by_baseline_ ? std::ssize(rows_) : times_jd_.size(); }
  void fill_row(const FlagSpool& spool, const FlagSpool::Entry& entry, Span positions,
                std::uint8_t* row) const;
  void write_flags(const hdf5::Node& data, std::span<const FlagSpool* const> spools,
                   const Progress& progress) const;
  void write_header(const hdf5::Node& header) const;
  void write_times(const hdf5::Node& header) const;
  void write_antennas(const hdf5::Node& header) const;

  Observation& observation_;
  const Catalogue& file_;
  bool by_baseline_;
  UvflagChannels channels_;
  std::optional<Site> site_;
  /// Ordered as in the output file. Without baselines there is no such list, since the rows are
  /// `times_jd_`, which may be very many.
  std::vector<Row> rows_;
  Axis times_jd_;
};

}  // namespace rfiscope
