#include "formats/fits/fits_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {
namespace {

void close_file(fitsfile* file) {
  int status = 0;
  fits_close_file(file, &status);
}

}  // namespace

FitsFile::FitsFile(std::string name) : name_(std::move(name)), file_(nullptr, close_file) {
  fitsfile* file = nullptr;
  int status = 0;
  // Unlike fits_open_file, this takes brackets and signs in a name literally.
  fits_open_diskfile(&file, std::filesystem::absolute(name_).c_str(), READONLY, &status);
  check(status);
  file_.reset(file);
  bitpix_ = static_cast<int>(number("BITPIX").value_or(0));
}

void FitsFile::check(int status) const {
  if (status == 0) return;
  if (status == END_OF_FILE || status == READ_ERROR)
    throw Error("Cannot read {}: the file is truncated.", name_);
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  throw Error("Cannot read {}: it is damaged ({}).", name_, cause.data());
}

std::int64_t FitsFile::data_offset() const {
  LONGLONG offset = 0;
  int status = 0;
  check(fits_get_hduaddrll(get(), nullptr, &offset, nullptr, &status));
  return offset;
}

std::optional<double> FitsFile::number(const std::string& keyword) const {
  double value = 0;
  int status = 0;
  fits_read_key_dbl(get(), keyword.c_str(), &value, nullptr, &status);
  if (status == KEY_NO_EXIST || status == VALUE_UNDEFINED || (status != 0 && text(keyword) == "*"))
    return std::nullopt;
  check(status);
  return value;
}

double FitsFile::required(const std::string& keyword) const {
  if (const std::optional<double> value = number(keyword)) return *value;
  throw Error("The header of {} has no {}.", name_, keyword);
}

void FitsFile::require_data(double bytes) const {
  // Unlike the size on disk, this holds for a gzipped file too.
  if (static_cast<double>(data_offset()) + bytes > static_cast<double>(get()->Fptr->logfilesize))
    check(END_OF_FILE);
}

std::string FitsFile::text(const std::string& keyword) const {
  std::array<char, FLEN_VALUE> value{};
  int status = 0;
  fits_read_key_str(get(), keyword.c_str(), value.data(), nullptr, &status);
  if (status == KEY_NO_EXIST || status == VALUE_UNDEFINED) return {};
  check(status);
  return trimmed(value.data());
}

bool FitsFile::go_to_table(const std::string& table, std::optional<int> wanted_version) {
  int found = 0;
  double latest = -1;
  int status = 0;
  for (int unit = 2; fits_movabs_hdu(get(), unit, nullptr, &status) == 0; ++unit) {
    const double version = number("EXTVER").value_or(1);
    if (text("EXTNAME") != table || version <= latest ||
        (wanted_version && version != *wanted_version))
      continue;
    found = unit;
    latest = version;
  }
  if (status != END_OF_FILE) check(status);
  status = 0;
  check(fits_movabs_hdu(get(), std::max(found, 1), nullptr, &status));
  if (found == 0) return false;
  return go_to_extension(found - 1);
}

bool FitsFile::go_to_extension(int extension) {
  int status = 0;
  if (fits_movabs_hdu(get(), extension + 1, nullptr, &status) == END_OF_FILE) return false;
  check(status);
  require_data(number("NAXIS1").value_or(0) * number("NAXIS2").value_or(0));
  return true;
}

std::int64_t FitsFile::rows() const {
  LONGLONG count = 0;
  int status = 0;
  check(fits_get_num_rowsll(get(), &count, &status));
  return count;
}

int FitsFile::column_number(const char* column) const {
  int number = 0;
  int status = 0;
  fits_get_colnum(get(), CASEINSEN, std::string(column).data(), &number, &status);
  return status == 0 ? number : 0;
}

auto FitsFile::column(const char* name) const -> Column {
  const int number = column_number(name);
  if (number == 0 || text("XTENSION") != "BINTABLE")
    throw Error("The table {} of {} has no column {}.", printable(text("EXTNAME")), name_, name);
  const tcolumn& own = get()->Fptr->tableptr[number - 1];
  return {own.tdatatype, own.trepeat, own.tbcol, own.tscale, own.tzero};
}

Extents FitsFile::cell_shape(int column) const {
  std::array<LONGLONG, 16> lengths{};
  int rank = 0;
  int status = 0;
  check(fits_read_tdimll(get(), column, lengths.size(), &rank, lengths.data(), &status));
  return {lengths.begin(), lengths.begin() + std::min<std::ptrdiff_t>(rank, lengths.size())};
}

void FitsFile::read_cell(int column, std::int64_t row, std::int64_t first,
                         std::span<double> values) const {
  int status = 0;
  check(fits_read_col_dbl(get(), column, row + 1, first + 1, std::ssize(values), 0, values.data(),
                          nullptr, &status));
}

Extents FitsFile::image_shape() const {
  Extents shape;
  double bytes = std::abs(required("BITPIX")) / 8;
  for (auto axis = static_cast<int>(required("NAXIS")); axis > 0; --axis) {
    const double length = required(fmt::format("NAXIS{}", axis));
    require_data(bytes *= length);
    shape.push_back(static_cast<std::int64_t>(length));
  }
  return shape;
}

void FitsFile::read_image(const Box& box, float* values) const {
  std::vector<long> first;
  std::vector<long> last;
  for (std::size_t axis = box.shape.size(); axis-- > 0;) {
    first.push_back(box.corner[axis] + 1);
    last.push_back(box.corner[axis] + box.shape[axis]);
  }
  std::vector<long> steps(first.size(), 1);
  // Narrow here: CFITSIO reports an error for a double that overflows a float.
  std::vector<double> wide(elements_in(box.shape));
  double blank = number("BITPIX") > 0 ? NAN : 0;
  int any_blank = 0;
  int status = 0;
  check(fits_read_subset(get(), TDOUBLE, first.data(), last.data(), steps.data(), &blank,
                         wide.data(), &any_blank, &status));
  std::ranges::transform(wide, values, [](double value) { return static_cast<float>(value); });
}

std::vector<std::vector<double>> FitsFile::numbers(const char* column) const {
  const int number = column_number(column);
  if (number == 0) return {};
  int type = 0;
  LONGLONG width = 0;
  int status = 0;
  check(fits_get_coltypell(get(), number, &type, &width, nullptr, &status));
  if (width == 0) return {};
  std::vector<std::vector<double>> cells(rows(), std::vector<double>(width));
  std::vector<char> bits(width);
  for (LONGLONG row = 0; row < std::ssize(cells); ++row) {
    if (type == TBIT) {
      check(fits_read_col_bit(get(), number, row + 1, 1, width, bits.data(), &status));
      std::ranges::copy(bits, cells[row].begin());
    } else {
      check(fits_read_col_dbl(get(), number, row + 1, 1, width, 0, cells[row].data(), nullptr,
                              &status));
    }
  }
  return cells;
}

std::vector<std::string> FitsFile::texts(const char* column) const {
  const int number = column_number(column);
  if (number == 0) return {};
  int width = 0;
  int status = 0;
  check(fits_get_col_display_width(get(), number, &width, &status));
  std::vector<std::string> cells(rows());
  std::string cell(width + FLEN_VALUE, '\0');
  for (LONGLONG row = 0; row < std::ssize(cells); ++row) {
    char* start = cell.data();
    check(fits_read_col_str(get(), number, row + 1, 1, 1, nullptr, &start, nullptr, &status));
    cells[row] = trimmed(start);
  }
  return cells;
}

void FitsFile::read_parameters(std::int64_t group, std::vector<double>& parameters) const {
  int status = 0;
  check(fits_read_grppar_dbl(get(), group + 1, 1, std::ssize(parameters), parameters.data(),
                             &status));
}

void FitsFile::read_values(std::int64_t group, std::int64_t first, std::int64_t count,
                           float* values) const {
  int status = 0;
  int any_null = 0;
  if (bitpix_ == FLOAT_IMG) {
    check(fits_read_img_flt(get(), group + 1, first + 1, count, 0, values, &any_null, &status));
    return;
  }
  // Narrow here: CFITSIO reports an error for a double that overflows a float.
  std::vector<double> wide(count);
  check(fits_read_img_dbl(get(), group + 1, first + 1, count, bitpix_ > 0 ? NAN : 0, wide.data(),
                          &any_null, &status));
  std::ranges::transform(wide, values, [](double value) { return static_cast<float>(value); });
}

}  // namespace rfiscope
