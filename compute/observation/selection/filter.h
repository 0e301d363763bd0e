// A parsed Selection, which decides whether a baseline, polarisation, window or scan is selected.

#pragma once

#include <span>

#include "observation/selection/ranges.h"
#include "observation/selection/selection.h"
#include "observation/waterfall_group.h"

namespace rfiscope {

class Filter {
 public:
  /// Throws a UsageError if the selection is malformed.
  explicit Filter(const Selection& selection);

  /// Resolves names for files that number their antennas alike, and records which entries match.
  void bind(std::span<const Catalogue* const> files, std::vector<std::string>& warnings);
  /// Throws an Error that says what exists, if an entry has matched in no file.
  void require_matches(std::span<const Catalogue* const> files) const;

  /// `index` is `BaselineTrack::index`.
  bool takes(Baseline baseline, int index) const;
  bool takes(const Catalogue& file, ScanField scan_field) const;
  /// Returns the band's selected polarisations or Stokes parameters.
  std::vector<WaterfallGroup::Pol> pols_in(const Band& band, bool complex) const;
  bool takes_spw(int spw) const;
  bool takes_all_scans_and_fields() const { return scans_.empty() && fields_.empty(); }
  const Interval& frequencies() const { return frequencies_; }
  const Interval& times() const { return times_; }

 private:
  struct Entry {
    std::string text;
    Range numbers;
    bool matched = false;
  };
  using Entries = std::vector<Entry>;

  /// Baselines and antennas to take, or to leave out.
  struct AntennaEntries {
    Entries baselines;
    Entries antennas;

    bool empty() const { return baselines.empty() && antennas.empty(); }
  };

  /// AntennaEntries, resolved to numbers with one set of antenna names.
  struct BoundAntennas {
    std::set<Baseline> baselines;
    std::set<int> antennas;

    bool has_an_end_of(Baseline baseline) const {
      return antennas.contains(baseline.ant1) || antennas.contains(baseline.ant2);
    }
  };

  static std::set<int> bind_names(Entries& entries, const std::map<int, std::string>& names,
                                  const char* noun, std::vector<std::string>& warnings);
  static BoundAntennas bind_antennas(AntennaEntries& entries, const std::set<Baseline>& baselines,
                                     const std::map<int, std::string>& names,
                                     std::vector<std::string>& warnings);
  static Entries entries_of(const char* option, const std::string& list, bool numeric = false);

  static Entries baselines_of(const char* option, const std::string& list);

  AntennaEntries taken_, excluded_;
  Entries pols_, stokes_, spws_, scans_, fields_;
  Selection::Correlations correlations_;
  Interval frequencies_;
  Interval times_;
  /// The taken and the excluded, keyed by variant index.
  std::map<int, std::array<BoundAntennas, 2>> bound_antennas_;
  std::map<const Catalogue*, std::set<int>> bound_fields_;  ///< Field numbers vary by file.
};

/// Formats each as "24 (HH24)", or as "24" if the name is empty or the same.
std::vector<std::string> numbers_with_names(const std::map<int, std::string>& names);

/// The antennas that have data.
std::map<int, std::string> antennas_of(std::span<const Catalogue* const> files);

}  // namespace rfiscope
