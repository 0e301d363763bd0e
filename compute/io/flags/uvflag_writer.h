#pragma once

#include "io/flags/spool.h"
#include "io/hdf5/node.h"

namespace rfiscope {

/// Lays an observation's selection out as a UVFlag file: a row for each baseline and time, and the
/// windows side by side. What the observation lacks of that grid is flagged.
class UvflagWriter {
 public:
  /// Throws an Error if the selection does not fit in one such file.
  explicit UvflagWriter(Observation& observation);

  void write(const PendingFile& pending, const Spool& spool, const std::string& history,
             const Progress& progress) const;

 private:
  struct Window {
    int first_channel;
    const Group* group;
  };

  void lay_out_windows();
  void lay_out_pols();
  void lay_out_rows();
  void write_header(const hdf5::Node& header) const;
  void write_antennas(const hdf5::Node& header) const;

  std::span<const Group> groups_;
  const Catalogue& file_;
  std::optional<Site> site_;
  std::map<int, Window> windows_;
  int channels_ = 0;
  std::vector<std::string> pols_;
  std::vector<std::pair<double, Baseline>> rows_;
  std::vector<Spool::Entry> entries_;  ///< By row.
};

}  // namespace rfiscope
