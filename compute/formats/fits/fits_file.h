// Reads a FITS file through CFITSIO. Every failure throws an Error.

#pragma once

#include <fitsio.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/stored_array.h"

namespace rfiscope {

/// Keywords and columns are read from the current HDU, which `go_to_table` changes.
class FitsFile {
 public:
  explicit FitsFile(std::string name);

  const std::string& name() const { return name_; }
  /// The byte offset of the current HDU's data.
  std::int64_t data_offset() const;

  /// Returns nothing if there is no such keyword, or if it has PSRFITS's "*" for no value.
  std::optional<double> number(const std::string& keyword) const;
  /// Throws an Error in those cases.
  double required(const std::string& keyword) const;
  /// Empty if there is no such keyword.
  std::string text(const std::string& keyword) const;

  /// Moves to the given version of a table, by default its latest. False if there is none.
  bool go_to_table(const std::string& table, std::optional<int> wanted_version = {});
  /// Moves to the extension of this number, counted from 1. False if there is none.
  bool go_to_extension(int extension);
  std::int64_t rows() const;
  /// Counts from 1, and returns 0 if there is no such column.
  int column_number(const char* column) const;

  /// A binary table's column, for reading its bytes directly.
  struct Column {
    int type = 0;             ///< CFITSIO's code, such as TFLOAT.
    std::int64_t count = 0;   ///< The elements in a cell.
    std::int64_t offset = 0;  ///< In bytes from the start of a row.
    double scale = 1;
    double zero = 0;
  };
  /// Throws an Error if there is no such column.
  Column column(const char* name) const;
  /// Returns the shape of a column's cells, fastest axis first.
  Extents cell_shape(int column) const;
  /// Rows and elements count from 0. The values are scaled.
  void read_cell(int column, std::int64_t row, std::int64_t first, std::span<double> values) const;
  /// Each row's numbers or bits. Empty if the table has no such column.
  std::vector<std::vector<double>> numbers(const char* column) const;
  std::vector<std::string> texts(const char* column) const;

  /// The shape of the current image, slowest axis first. Throws an Error if the file is too short.
  Extents image_shape() const;
  /// The values are scaled, and blank ones read as NaN.
  void read_image(const Box& box, float* values) const;

  /// Groups and elements count from 0. Parameters are not scaled; null values read as NaN.
  void read_parameters(std::int64_t group, std::vector<double>& parameters) const;
  void read_values(std::int64_t group, std::int64_t first, std::int64_t count, float* values) const;

 private:
  void check(int status) const;
  void require_data(double bytes) const;
  fitsfile* get() const { return file_.get(); }

  std::string name_;
  std::unique_ptr<fitsfile, void (*)(fitsfile*)> file_;
  int bitpix_ = 0;
};

}  // namespace rfiscope
