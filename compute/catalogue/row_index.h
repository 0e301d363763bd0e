// Groups a file's rows into tracks. Rows may come in any order, and any of them may be missing.

#pragma once

#include <deque>
#include <span>

#include "catalogue/catalogue.h"

namespace rfiscope {

/// The row numbers of each track, by ascending time.
class TrackRows {
 public:
  std::span<const std::int64_t> operator[](std::size_t track) const {
    return std::span(rows_).subspan(starts_[track], starts_[track + 1] - starts_[track]);
  }
  std::size_t total() const { return rows_.size(); }
  /// The number of tracks; `total` counts their rows.
  std::size_t size() const { return starts_.size() - 1; }

 private:
  friend class RowIndex;

  SharedList<std::int64_t> rows_;
  SharedList<std::int64_t> starts_;  ///< Where each track begins in `rows_`, and then their end.
};

/// No track gets two rows of the same time: a baseline with such rows is split into variants.
class RowIndex {
 public:
  /// The receivers that a row comes from, beyond its antennas' numbers.
  struct Receivers {
    int subarray = 0;
    int feed1 = 0;
    int feed2 = 0;
    auto operator<=>(const Receivers&) const = default;
  };

  struct Row {
    int band = 0;
    std::optional<Baseline> baseline;
    double time_jd = 0;
    ScanField scan_field;
    Receivers receivers;
  };

  /// `file` is the name to use in messages.
  explicit RowIndex(std::string file) : file_(std::move(file)) {}

  /// Rows must be added in the file's order.
  void add(const Row& row);
  /// Sets a subarray's antenna names, for formats in which each subarray numbers its own.
  void name_antennas(int subarray, std::map<int, std::string> names) {
    antenna_names_[subarray] = std::move(names);
  }

  /// Fills in the catalogue's tracks, variants and times. Tracks with equal times share a timeline.
  TrackRows finish(Catalogue& catalogue) &&;

 private:
  struct VariantKey {
    Receivers receivers;
    int field = ScanField::kNone;  ///< Set only if the file's fields share times.
    int repeat = 0;                ///< Numbers the rows that are otherwise identical.
    auto operator<=>(const VariantKey&) const = default;
  };

  using Key = std::tuple<int, Baseline, VariantKey>;

  /// A row of the file. A bin gathers the rows of one Key.
  struct Entry {
    double time_jd;
    ScanField scan_field;
    int bin;
  };

  struct Bin {
    Key key;
    int successor = 0;  ///< The bin that followed last time; it saves most searches.
  };

  int bin_of(const Key& key);
  /// Returns the rows of each bin that has any, in the order of the keys and then of the times.
  TrackRows sorted_rows() const;
  /// Moves rows that repeat a time to variants of their own. False if there are none.
  bool split_simultaneous_rows(const TrackRows& rows);
  std::map<VariantKey, int> number_variants(const TrackRows& rows, Catalogue& catalogue) const;
  const Key& key_of(std::span<const std::int64_t> rows) const {
    return bins_[entries_[rows.front()].bin].key;
  }
  Timeline timeline_of(std::span<const std::int64_t> rows) const;

  std::string file_;
  std::map<int, std::map<int, std::string>> antenna_names_;  ///< Keyed by subarray.
  std::deque<Entry> entries_;
  std::vector<Bin> bins_;
  std::map<Key, int> bins_by_key_;
};

/// Copies the first band's tracks to the others, for a file whose rows each hold all bands.
void repeat_tracks_in_bands(Catalogue& catalogue);

}  // namespace rfiscope
