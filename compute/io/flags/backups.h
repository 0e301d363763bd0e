#pragma once

#include "core/files.h"

namespace rfiscope {

/// The directory beside an observation that keeps its earlier flags, as 1.h5, 2.h5 and so on. The
/// one that was made for a write which has not finished is interrupted.h5.
class FlagBackups {
 public:
  explicit FlagBackups(const Path& observation);

  const Path& directory() const { return directory_; }
  Path of_write() const { return directory_ / "interrupted.h5"; }
  Path numbered(int number) const { return directory_ / (std::to_string(number) + ".h5"); }
  /// 0 if there is none.
  int last_number() const;

  bool interrupted() const;
  /// What to tell the user then.
  std::string plea() const;

  // casacore rewrites a table's small files from their start, so a kill can leave one cut short.
  // Copies of them stay for as long as a write is unfinished. For an HDF5 file these do nothing.
  void keep_headers() const;
  void put_back_headers() const;
  void drop_headers() const;

 private:
  std::string name_;
  Path directory_;
};

}  // namespace rfiscope
