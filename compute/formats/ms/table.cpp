#include "formats/ms/table.h"

#include <casacore/casa/IO/BucketFile.h>
#include <casacore/casa/OS/Path.h>
#include <casacore/casa/version.h>
#include <casacore/tables/DataMan/TSMCube.h>
#include <casacore/tables/DataMan/TSMFile.h>
#include <casacore/tables/DataMan/TiledStMan.h>
#include <casacore/tables/Tables/ArrayColumn.h>
#include <casacore/tables/Tables/ColumnDesc.h>
#include <casacore/tables/Tables/PlainTable.h>
#include <casacore/tables/Tables/RefRows.h>
#include <casacore/tables/Tables/ScalarColumn.h>
#include <casacore/tables/Tables/Table.h>
#include <casacore/tables/Tables/TableAttr.h>
#include <casacore/tables/Tables/TableCache.h>
#include <casacore/tables/Tables/TableDesc.h>
#include <casacore/tables/Tables/TableLock.h>
#include <casacore/tables/Tables/TableRecord.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "core/crash_context.h"
#include "core/error.h"

namespace rfiscope::ms {
namespace {

namespace cc = casacore;

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// Leaves a table open until the process ends. The list is never read or destroyed: it only keeps
/// the table reachable, so that a leak checker does not report it. Needs the library's mutex.
void never_close(const cc::Table* table) {
  static std::vector<const cc::Table*>& kept = *new std::vector<const cc::Table*>;
  kept.push_back(table);
}

/// The first line of casacore's message; the later ones name its own functions.
std::string cause_of(const std::exception& problem) {
  const std::string text = problem.what();
  std::string line = text.substr(0, text.find('\n'));
  line.erase(line.find_last_not_of(". ") + 1);
  return "casacore reports '" + line + "'";
}

/// Uses the lock file, which has the latest row count, unless it is missing: casacore would create
/// it. A reference table has no lock file, and passes the option on to the tables it refers to.
cc::TableLock lock_for(const std::filesystem::path& table) {
  std::error_code missing;
  const auto holds_rows = [](const std::filesystem::directory_entry& entry) {
    return entry.path().filename().string().rfind("table.f", 0) == 0;
  };
  const bool locks =
      std::filesystem::exists(table / "table.lock", missing) ||
      std::none_of(std::filesystem::directory_iterator(table, missing), {}, holds_rows);
  return {locks ? cc::TableLock::AutoNoReadLocking : cc::TableLock::NoLocking};
}

/// Whether the column's storage manager fails on a request for several cells at once.
bool is_stored_by_cell(const cc::Table& table, const std::string& column) {
  return table.findDataManager(column, true)->dataManagerType() == "TiledCellStMan";
}

/// One row of an array of (correlation, channel, row).
template <class T>
cc::Array<T> cell_of(cc::Array<T>& cells, std::size_t row) {
  const cc::IPosition shape = cells.shape().getFirst(2);
  return {shape, cells.data() + row * shape.product(), cc::SHARE};
}

/// Exposes two protected members of casacore's class.
struct CubeMembers : cc::TSMCube {
  using cc::TSMCube::fileOffset_p;
  using cc::TSMCube::filePtr_p;
};

cc::RefRows rows_of(const Cells& cells) {
  return {cc::Vector<cc::rownr_t>(cells.rows.begin(), cells.rows.end()), false, true};
}

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, std::string>, cc::String, T>;

template <class T>
void read_cells(const cc::Table& table, const std::string& name, const cc::RefRows& rows,
                const Cells& cells, T* target) {
  cc::Array<T> array(
      cc::IPosition(3, cells.correlations, cells.channels, static_cast<ssize_t>(cells.rows.size())),
      target, cc::SHARE);
  const cc::ArrayColumn<T> column(table, name);
  const cc::Slicer channels(cc::IPosition(2, 0, cells.first_channel),
                            cc::IPosition(2, cells.correlations, cells.channels));
  if (is_stored_by_cell(table, name)) {
    for (std::size_t row = 0; row < cells.rows.size(); ++row) {
      cc::Array<T> cell = cell_of(array, row);
      column.getSlice(cells.rows[row], channels, cell);
    }
  } else if (cells.channels == cells.all_channels) {
    column.getColumnCells(rows, array);
  } else {
    column.getColumnCells(rows, channels, array);
  }
}

template <class Wide, class Narrow>
void read_narrowed(const cc::Table& table, const std::string& name, const cc::RefRows& rows,
                   const Cells& cells, Narrow* target) {
  std::vector<Wide> wide(cells.samples());
  read_cells(table, name, rows, cells, wide.data());
  std::transform(wide.begin(), wide.end(), target,
                 [](Wide value) { return static_cast<Narrow>(value); });
}

}  // namespace

std::string casacore_version() {
  return casacore::getVersion();
}

template <class Call>
auto Table::guarded(Call call) const {
  const std::scoped_lock lock(library_mutex());
  const CrashContext crash_context(
      name_, writing_ ? CrashContext::Use::writing_flags : CrashContext::Use::reading);
  try {
    // For a column of unknown type, casacore runs a bare `throw;`, which terminates the program if
    // no exception is active. Calling it from a handler gives it one to rethrow.
    try {
      throw std::runtime_error("a column is of an unknown type");
    } catch (const std::runtime_error&) {
      return call();
    }
  } catch (const Error&) {
    throw;
  } catch (const std::exception& problem) {
    throw Error("Cannot {} {}: {}.", writing_ ? "write" : "read", name_, cause_of(problem));
  }
}

void Table::adopt(const cc::Table& table) {
  // Leave casacore's cache, or the next open of this path would get the same object: stale after a
  // change, and with descriptors that a forked process shares with its parent.
  for (const cc::String& part : table.getPartNames(true)) cc::PlainTable::tableCache().remove(part);
  // Closing an unflushed table would retry the failed write, and a second failure terminates.
  table_ = {new cc::Table(table), [unflushed = unflushed_](const cc::Table* open) {
              const std::scoped_lock lock(library_mutex());
              if (*unflushed)
                never_close(open);
              else
                delete open;
            }};
}

Table::Table(const std::string& path, Access access)
    : name_(path), writing_(access == Access::write) {
  // The absolute path keeps casacore from expanding a leading ~.
  const std::string whole = std::filesystem::absolute(path).string();
  if (cc::Path(whole).expandedName() != cc::Path(whole).originalName())
    throw Error("Cannot read {}: casacore takes the $ in its path for a variable; rename it.",
                whole);
  guarded([&] {
    cc::Table table(whole, writing_ ? cc::TableLock(cc::TableLock::UserLocking) : lock_for(path),
                    writing_ ? cc::Table::Update : cc::Table::Old);
    adopt(table);
    if (writing_ && !table.lock(cc::FileLocker::Write, 1))
      throw Error("Another program is writing {}; try again when it is done.", name_);
  });
}

std::vector<std::string> Table::parts() const {
  return guarded([&] {
    const cc::Block<cc::String> names = table_->getPartNames(true);
    return std::vector<std::string>(names.begin(), names.end());
  });
}

std::string Table::time_reference() const {
  return guarded([&]() -> std::string {
    const cc::TableRecord keywords = cc::TableColumn(*table_, "TIME").keywordSet();
    if (!keywords.isDefined("MEASINFO") || !keywords.subRecord("MEASINFO").isDefined("Ref"))
      return {};
    return keywords.subRecord("MEASINFO").asString("Ref");
  });
}

double Table::number_keyword(const std::string& name) const {
  return guarded([&] {
    const cc::TableRecord& keywords = table_->keywordSet();
    return keywords.isDefined(name) && cc::isReal(keywords.dataType(name)) ? keywords.asDouble(name)
                                                                           : 0;
  });
}

Table::Table(std::string name, const cc::Table& table) : name_(std::move(name)) {
  adopt(table);
}

bool Table::has_column(const std::string& name) const {
  return guarded([&] { return table_->tableDesc().isColumn(name); });
}

bool Table::has_subtable(const std::string& name) const {
  return guarded([&] { return table_->keywordSet().isDefined(name); });
}

Table Table::subtable(const std::string& name) const {
  if (!has_subtable(name))
    throw Error("{} has no {} table; expected a Measurement Set.", name_, name);
  return guarded([&] {
    return Table(name_,
                 table_->keywordSet().asTable(
                     name, lock_for(table_->keywordSet().tableAttributes(name).name().c_str())));
  });
}

std::int64_t Table::rows() const {
  return guarded([&] { return static_cast<std::int64_t>(table_->nrow()); });
}

template <class T>
std::vector<T> Table::column(const std::string& name) const {
  if (!has_column(name))
    throw Error("{} has no {} column; expected a Measurement Set.", name_, name);
  return guarded([&] {
    const auto values = cc::ScalarColumn<Stored<T>>(*table_, name).getColumn();
    return std::vector<T>(values.cbegin(), values.cend());
  });
}

template <class T>
std::vector<T> Table::cell(const std::string& name, std::int64_t row) const {
  return guarded([&] { return cc::ArrayColumn<T>(*table_, name).get(row).tovector(); });
}

template std::vector<int> Table::column(const std::string&) const;
template std::vector<double> Table::column(const std::string&) const;
template std::vector<std::string> Table::column(const std::string&) const;
template std::vector<int> Table::cell(const std::string&, std::int64_t) const;
template std::vector<float> Table::cell(const std::string&, std::int64_t) const;
template std::vector<double> Table::cell(const std::string&, std::int64_t) const;

std::vector<std::int64_t> Table::cell_shape(const std::string& name, std::int64_t row) const {
  return guarded([&] {
    const cc::TableColumn column(*table_, name);
    const cc::IPosition shape = column.isDefined(row) ? column.shape(row) : cc::IPosition();
    return std::vector<std::int64_t>(shape.begin(), shape.end());
  });
}

std::vector<std::string> Table::matrix_columns() const {
  return guarded([&] {
    std::vector<std::string> names;
    for (const cc::String& name : table_->tableDesc().columnNames()) {
      const cc::ColumnDesc& column = table_->tableDesc()[name];
      const cc::DataType type = column.dataType();
      const bool numbers = type == cc::TpFloat || type == cc::TpDouble || cc::isComplex(type);
      if (numbers && column.isArray() && (column.ndim() == 2 || column.ndim() <= 0))
        names.push_back(name);
    }
    return names;
  });
}

bool Table::is_complex(const std::string& name) const {
  return guarded([&] { return cc::isComplex(table_->tableDesc()[name].dataType()); });
}

void Table::read(const std::string& name, const Cells& cells, void* target) const {
  guarded([&] {
    const cc::RefRows rows = rows_of(cells);
    auto* reals = static_cast<float*>(target);
    auto* pairs = static_cast<cc::Complex*>(target);
    switch (table_->tableDesc()[name].dataType()) {
      case cc::TpComplex:
        return read_cells(*table_, name, rows, cells, pairs);
      case cc::TpFloat:
        return read_cells(*table_, name, rows, cells, reals);
      case cc::TpDComplex:
        return read_narrowed<cc::DComplex>(*table_, name, rows, cells, pairs);
      case cc::TpDouble:
        return read_narrowed<double>(*table_, name, rows, cells, reals);
      default:
        return read_cells(*table_, name, rows, cells, static_cast<bool*>(target));
    }
  });
}

std::vector<bool> Table::flagged_rows(const Cells& cells) const {
  if (!has_column("FLAG_ROW")) return std::vector<bool>(cells.rows.size());
  return guarded([&] {
    return cc::ScalarColumn<bool>(*table_, "FLAG_ROW").getColumnCells(rows_of(cells)).tovector();
  });
}

void Table::write_flags(const Cells& cells, const bool* flags) {
  *unflushed_ = true;
  guarded([&] {
    const cc::IPosition shape(3, cells.correlations, cells.channels,
                              static_cast<ssize_t>(cells.rows.size()));
    cc::Array<bool> array(shape, flags);
    cc::ArrayColumn<bool> column(*table_, "FLAG");
    if (!is_stored_by_cell(*table_, "FLAG")) {
      column.putColumnCells(rows_of(cells), array);
      return;
    }
    for (std::size_t row = 0; row < cells.rows.size(); ++row)
      column.put(cells.rows[row], cell_of(array, row));
  });
}

void Table::write_row_flag(std::int64_t row, bool flagged) {
  *unflushed_ = true;
  guarded([&] { cc::ScalarColumn<bool>(*table_, "FLAG_ROW").put(row, flagged); });
}

void Table::flush() {
  guarded([&] {
    cc::Table table(*table_);
    table.flush(true);
    table.unlock();
  });
  *unflushed_ = false;
}

std::optional<Tiles> Table::find_tiles(const std::string& name, const Cells& cells) const {
  return guarded([&]() -> std::optional<Tiles> {
    static const std::map<cc::DataType, int> widths{
        {cc::TpBool, 1}, {cc::TpFloat, 32}, {cc::TpComplex, 64}};
    const auto bits = widths.find(table_->tableDesc()[name].dataType());
    // A reference table's row numbers differ from those of the storage.
    const cc::Block<cc::String> parts = table_->getPartNames();
    if (bits == widths.end() || parts.size() != 1 || parts[0] != table_->tableName()) return {};
    auto* manager = dynamic_cast<cc::TiledStMan*>(table_->findDataManager(name, true));
    if (manager == nullptr || manager->asBigEndian()) return {};

    cc::IPosition position;
    cc::TSMCube* cube = manager->getHypercube(cells.rows.front(), position);
    const cc::IPosition& shape = cube->cubeShape();
    const cc::IPosition& tile = cube->tileShape();
    cc::TSMFile* file = cube->*&CubeMembers::filePtr_p;
    // A tile that is larger than this column needs holds other columns too.
    if (shape.size() != 3 || shape[0] != cells.correlations || shape[1] != cells.all_channels ||
        tile[0] != shape[0] || cube->bucketSize() != (tile.product() * bits->second + 7) / 8 ||
        file == nullptr || !std::filesystem::exists(file->bucketFile()->name().c_str())) {
      return {};
    }
    Tiles tiles{file->bucketFile()->name(),
                bits->second,
                static_cast<int>(tile[1]),
                cube->bucketSize(),
                {}};
    const std::int64_t layer_bytes = (shape[1] + tile[1] - 1) / tile[1] * tiles.bytes;
    for (const std::int64_t row : cells.rows) {
      if (manager->getHypercube(row, position) != cube) return {};
      tiles.rows.push_back({cube->*&CubeMembers::fileOffset_p + position[2] / tile[2] * layer_bytes,
                            position[2] % tile[2]});
    }
    return tiles;
  });
}

}  // namespace rfiscope::ms
