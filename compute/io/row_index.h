#pragma once

#include <span>

#include "io/catalogue.h"

namespace rfiscope {

/// The rows that hold one baseline, by ascending time.
struct BaselineRows {
  Baseline baseline;
  Axis times_jd;
  std::vector<std::int64_t> rows;
};

/// Sorts out a file's rows, which may come in any order and leave any baseline-time out.
class RowIndex {
 public:
  /// `file` names it in messages.
  explicit RowIndex(std::string file) : file_(std::move(file)) {}

  void add(std::int64_t row, Baseline baseline, double time_jd);
  /// By baseline. Those that have the same times share one axis.
  std::vector<BaselineRows> finish() &&;

 private:
  struct Entry {
    double time_jd;
    std::int64_t row;
  };

  std::string file_;
  std::map<Baseline, std::vector<Entry>> entries_;
};

Axis distinct_times(std::span<const Track> tracks);

}  // namespace rfiscope
