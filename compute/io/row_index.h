#pragma once

#include <span>

#include "io/catalogue.h"

namespace rfiscope {

/// For each track, the file's rows that hold it, by ascending time.
class TrackRows {
 public:
  std::span<const std::int64_t> operator[](std::size_t track) const {
    return std::span(rows_).subspan(starts_[track], starts_[track + 1] - starts_[track]);
  }
  /// Whether a track has several rows at one time.
  bool repeats() const { return repeats_; }
  std::size_t size() const { return starts_.size() - 1; }

 private:
  friend class RowIndex;

  std::vector<std::int64_t> rows_;
  std::vector<std::size_t> starts_{0};
  bool repeats_ = false;
};

/// Sorts out a file's rows, which may come in any order and leave any baseline-time out.
class RowIndex {
 public:
  struct Row {
    int band = 0;
    std::optional<Baseline> baseline;
    double time_jd = 0;
    Stint stint;
    int feed = 0;
  };

  /// `file` names it in messages.
  explicit RowIndex(std::string file) : file_(std::move(file)) {}

  /// Takes the file's next row.
  void add(const Row& row);
  /// Fills in the catalogue's tracks and times. Tracks with the same times share one axis.
  TrackRows finish(Catalogue& catalogue) &&;

 private:
  using Key = std::tuple<int, Baseline, int>;

  struct Entry {
    double time_jd;
    std::int64_t row;
    Stint stint;
  };

  struct Bin {
    Key key;
    std::vector<Entry> entries;
    Bin* successor = nullptr;  ///< Rows repeat their order, so this saves most searches.
  };

  std::string file_;
  std::int64_t rows_ = 0;
  std::map<Key, Bin> bins_;
  Bin* last_ = nullptr;
};

/// For a file whose rows each hold all its bands: gives every band the tracks of the first.
void repeat_tracks_in_bands(Catalogue& catalogue);

}  // namespace rfiscope
