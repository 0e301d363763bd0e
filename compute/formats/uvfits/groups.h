// The layout and the parameters of a UVFITS file's visibilities. They are random groups, or the
// rows of the table AIPS UV, which has a column for each parameter and one for the array.

#pragma once

#include <map>

#include "catalogue/row_index.h"
#include "formats/fits/fits_file.h"
#include "storage/raw_file.h"

namespace rfiscope::uvfits {

/// One axis of a group's array. An absent one has a length of 1.
struct GroupAxis {
  std::int64_t length = 1;
  std::int64_t stride = 0;
  double value = 0;
  double pixel = 1;
  double step = 1;

  double at(std::int64_t index) const {
    return value + (static_cast<double>(index) + 1 - pixel) * step;
  }
};

class Groups {
 public:
  struct Row {
    Baseline baseline;
    double time_jd = 0;
    int subarray = 1;
    int setup = 1;  ///< The FRQSEL of a row of the FQ table.
    int source = ScanField::kNone;
  };

  /// Here and below, `fits` must be at the unit with the visibilities.
  Groups(const FitsFile& fits, const RawFile& file);

  /// Opens the file at that unit.
  FitsFile reopen(const std::string& name) const;
  /// Reads whole samples of a group's array.
  void read_values(const FitsFile& fits, std::int64_t group, Span elements, float* values) const;
  Row read_row(const FitsFile& fits, std::int64_t group);

  std::int64_t count = 0;
  GroupAxis parts;
  GroupAxis pols;
  GroupAxis channels;
  GroupAxis windows;

 private:
  struct Parameter {
    int index;  ///< Counted from 0, among the parameters or the columns.
    double scale;
    double zero;
  };

  void read_table_layout(const FitsFile& fits);
  /// `lengths` has the fastest axis first. Returns how many elements a group's array has.
  double read_axes(const FitsFile& fits, const std::vector<double>& lengths);
  void read_parameter_names(const FitsFile& fits);

  // FITS adds precision by repeating a parameter's name: the value is the sum of the repeats.
  using Sum = std::vector<Parameter>;
  Sum date_, baseline_, ant1_, ant2_, subarray_, setup_, source_;
  std::vector<double> stored_;
  int array_column_ = 0;  ///< Counted from 1, like the next two; 0 for random groups.
  /// A compressed table has two integers for each sample, and one weight and scale for each row.
  int weight_column_ = 0;
  int scale_column_ = 0;
  double flagged_integer_ = 0;
};

}  // namespace rfiscope::uvfits
