// Wraps casacore's tables in C++17, because casacore's headers do not compile as C++20.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace casacore {
class Table;
}

namespace rfiscope::ms {

std::string casacore_version();

/// Some channels of some rows, with all their correlations.
struct Cells {
  std::vector<std::int64_t> rows;
  int first_channel = 0;
  int channels = 0;
  int all_channels = 0;
  int correlations = 0;

  std::int64_t samples() const {
    return static_cast<std::int64_t>(rows.size()) * channels * correlations;
  }
};

struct TileRow {
  std::int64_t offset;  ///< The byte offset of the row's first tile; later channels' tiles follow.
  std::int64_t row;     ///< The row's index within those tiles.
};

/// The location of some cells in a file of tiles, each laid out as (row, channel, correlation).
struct Tiles {
  std::string file;
  int bits;            ///< Bits per sample.
  int channels;        ///< Channels per tile.
  std::int64_t bytes;  ///< Bytes per tile.
  std::vector<TileRow> rows;
};

/// A casacore table as it was when opened. Reading never waits for a writer, and every failure
/// throws an Error. casacore is not thread-safe, so each call takes a process-wide mutex.
class Table {
 public:
  /// Writing takes casacore's lock on every part at once, and holds it until `flush`.
  enum class Access : bool { read, write };

  explicit Table(const std::string& path, Access access = Access::read);

  /// The directories that hold the rows: the table's own, or those of the tables it refers to.
  std::vector<std::string> parts() const;
  /// The time scale that the TIME column names; empty if it names none.
  std::string time_reference() const;
  /// 0 if there is no such keyword.
  double number_keyword(const std::string& name) const;

  bool has_column(const std::string& name) const;
  bool has_subtable(const std::string& name) const;
  Table subtable(const std::string& name) const;
  std::int64_t rows() const;

  /// Reads a scalar column of int, double or std::string.
  template <class T>
  std::vector<T> column(const std::string& name) const;
  /// Reads one array cell of int, float or double.
  template <class T>
  std::vector<T> cell(const std::string& name, std::int64_t row) const;
  /// Fastest axis first; empty if the cell is undefined.
  std::vector<std::int64_t> cell_shape(const std::string& name, std::int64_t row) const;

  /// The columns whose cells are matrices of real or complex numbers.
  std::vector<std::string> matrix_columns() const;
  bool is_complex(const std::string& name) const;

  /// Fills (row, channel, correlation) with floats, pairs of floats or booleans.
  void read(const std::string& name, const Cells& cells, void* target) const;
  std::vector<bool> flagged_rows(const Cells& cells) const;
  /// Returns nothing unless the cells lie in one file, as little-endian floats or as bits, in tiles
  /// that hold all the correlations and no other column.
  std::optional<Tiles> find_tiles(const std::string& name, const Cells& cells) const;

  void write_flags(const Cells& cells, const bool* flags);
  void write_row_flag(std::int64_t row, bool flagged);
  /// Syncs the changes to disk, and releases the lock.
  void flush();

 private:
  Table(std::string name, const casacore::Table& table);
  void adopt(const casacore::Table& table);
  template <class Call>
  auto guarded(Call call) const;

  std::string name_;
  bool writing_ = false;
  std::shared_ptr<bool> unflushed_ = std::make_shared<bool>(false);
  std::shared_ptr<const casacore::Table> table_;
};

}  // namespace rfiscope::ms
