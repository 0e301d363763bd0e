// The advisory locks by which HDF5, casacore and rfiscope keep other programs out of a file.

#pragma once

#include <cstdint>
#include <string>

#include "core/files.h"

namespace rfiscope {

/// Holds one file's lock, which the system releases even after a kill. On a disk without locks
/// every request succeeds.
class FileLock {
 public:
  enum class Protocol : std::uint8_t {
    whole_file,  ///< `flock`, as HDF5 takes it on the file itself.
    table,       ///< A record lock on the first byte, as casacore takes it on a table.lock.
  };

  /// Opens or creates the file, without locking it yet. Messages call it `name`.
  FileLock(const Path& path, Protocol protocol, std::string name);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Takes an exclusive lock. After two seconds of waiting, throws an Error that says whether a
  /// reader or a writer is in the way.
  void exclude_all();
  bool try_exclude_all() { return request(Hold::exclusive); }
  /// Downgrades an exclusive lock to let readers in, including this program's own.
  void admit_readers();
  void release() { request(Hold::none); }

  /// Whether the path still leads to the file that was opened.
  bool is_at(const Path& path) const;
  /// Whether any program holds a write lock on a casacore table.lock file.
  static bool has_writer(const Path& table_lock);
  /// Whether the file exists, and its disk cannot lock it.
  static bool is_unsupported_at(const Path& path);

 private:
  enum class Hold : std::uint8_t { none, shared, exclusive };

  bool request(Hold hold);
  void open_file();
  void trade_descriptor_for_mapping();

  Path path_;
  int descriptor_ = -1;
  void* mapping_ = nullptr;  ///< Stands in for the descriptor, if very many files are locked.
  std::uint64_t inode_ = 0;
  Hold held_ = Hold::none;
  Protocol protocol_;
  std::string name_;
};

}  // namespace rfiscope
