#include "formats/uvfits/groups.h"

#include <cmath>

namespace rfiscope::uvfits {
namespace {

constexpr double kMostParameters = 1000;

std::string indexed(const char* keyword, int index) {
  return keyword + std::to_string(index);
}

}  // namespace

Groups::Groups(const FitsFile& fits, const RawFile& file) {
  if (fits.text("GROUPS") != "T") {
    read_table_layout(fits);
    return;
  }
  const double parameters = fits.number("PCOUNT").value_or(0);
  if (fits.number("NAXIS1") != 0 || parameters < 1 || parameters > kMostParameters)
    throw Error("{} has random groups without parameters; expected UVFITS.", file.name());
  std::vector<double> lengths;
  for (int axis = 2; axis <= fits.number("NAXIS").value_or(0); ++axis)
    lengths.push_back(fits.number(indexed("NAXIS", axis)).value_or(0));
  const double groups = fits.number("GCOUNT").value_or(0);
  const double element_bytes = std::abs(fits.number("BITPIX").value_or(0)) / 8;
  file.require_size(static_cast<double>(fits.data_offset()) +
                    std::max(groups, 1.0) * (parameters + read_axes(fits, lengths)) *
                        element_bytes);
  count = static_cast<std::int64_t>(groups);
  stored_.resize(static_cast<std::size_t>(parameters));
  read_parameter_names(fits);
}

void Groups::read_table_layout(const FitsFile& fits) {
  const FitsFile::Column array = fits.column("VISIBILITIES");
  array_column_ = fits.column_number("VISIBILITIES");
  const Extents shape = fits.cell_shape(array_column_);
  std::vector<double> lengths(shape.begin(), shape.end());
  if (array.type == TSHORT && lengths.size() > 1 && lengths.front() == 2) {
    weight_column_ = fits.column_number("WEIGHT");
    scale_column_ = fits.column_number("SCALE");
    if (weight_column_ == 0 || scale_column_ == 0)
      throw Error("{} has compressed visibilities, but lacks the column WEIGHT or SCALE.",
                  fits.name());
    flagged_integer_ = fits.number(indexed("TNULL", array_column_)).value_or(-32767);
    lengths.front() = 3;  // As `read_values` gives them.
  }
  read_axes(fits, lengths);
  count = fits.rows();
  stored_.resize(static_cast<std::size_t>(fits.required("TFIELDS")));
  read_parameter_names(fits);
}

FitsFile Groups::reopen(const std::string& name) const {
  FitsFile fits(name);
  if (array_column_ > 0) fits.go_to_table("AIPS UV");
  return fits;
}

void Groups::read_values(const FitsFile& fits, std::int64_t group, Span elements,
                         float* values) const {
  if (array_column_ == 0) return fits.read_values(group, elements.first, elements.count, values);
  const bool compressed = scale_column_ > 0;
  std::vector<double> stored(compressed ? elements.count / 3 * 2 : elements.count);
  fits.read_cell(array_column_, group, compressed ? elements.first / 3 * 2 : elements.first,
                 stored);
  if (!compressed) {
    std::ranges::transform(stored, values, [](double value) { return static_cast<float>(value); });
    return;
  }
  double weight = 0;
  double scale = 0;
  fits.read_cell(weight_column_, group, 0, {&weight, 1});
  fits.read_cell(scale_column_, group, 0, {&scale, 1});
  for (std::size_t i = 0; i < stored.size(); i += 2) {
    for (const double number : {stored[i] * scale, stored[i + 1] * scale, weight})
      *values++ = stored[i] == flagged_integer_ ? 0 : static_cast<float>(number);
  }
}

double Groups::read_axes(const FitsFile& fits, const std::vector<double>& lengths) {
  const std::map<std::string, GroupAxis*> known{
      {"COMPLEX", &parts}, {"STOKES", &pols}, {"FREQ", &channels}, {"IF", &windows}};
  double elements = 1;
  for (int axis = 1; axis <= std::ssize(lengths); ++axis) {
    // Random groups begin with an empty axis. A table's keywords are such as 3CTYP9.
    const auto keyword = [&](const char* in_groups, const char* in_table) {
      return array_column_ == 0 ? indexed(in_groups, axis + 1)
                                : fmt::format("{}{}{}", axis, in_table, array_column_);
    };
    const double length = lengths[axis - 1];
    if (length < 1 || length * elements > INT32_MAX) {
      throw Error("{} of {} is {}; expected groups of 1 to {} numbers.",
                  array_column_ == 0 ? indexed("NAXIS", axis + 1) : "An axis", fits.name(), length,
                  INT32_MAX);
    }
    std::string type = fits.text(keyword("CTYPE", "CTYP"));
    if (type.empty() && windows.stride == 0 && length > 1) type = "IF";
    const auto found = known.find(type.substr(0, type.find('-')));
    if (found != known.end()) {
      *found->second = {static_cast<std::int64_t>(length), static_cast<std::int64_t>(elements),
                        fits.number(keyword("CRVAL", "CRVL")).value_or(0),
                        fits.number(keyword("CRPIX", "CRPX")).value_or(1),
                        fits.number(keyword("CDELT", "CDLT")).value_or(1)};
    } else if (length > 1) {
      throw Error(
          "{} has an axis '{}' of length {}; only COMPLEX, STOKES, FREQ and IF may exceed 1.",
          fits.name(), type, length);
    }
    elements *= length;
  }
  if (parts.stride != 1 || parts.length < 2 || parts.length > 3 || pols.stride == 0 ||
      channels.stride == 0) {
    throw Error(
        "{} lacks a first COMPLEX axis of length 2 or 3, or a STOKES or FREQ axis; expected "
        "UVFITS.",
        fits.name());
  }
  return elements;
}

void Groups::read_parameter_names(const FitsFile& fits) {
  const std::map<std::string, Sum*> known{{"DATE", &date_},         {"_DATE", &date_},
                                          {"BASELINE", &baseline_}, {"ANTENNA1", &ant1_},
                                          {"ANTENNA2", &ant2_},     {"SUBARRAY", &subarray_},
                                          {"FREQSEL", &setup_},     {"SOURCE", &source_}};
  for (int index = 0; index < std::ssize(stored_); ++index) {
    const auto found =
        known.find(fits.text(indexed(array_column_ > 0 ? "TTYPE" : "PTYPE", index + 1)));
    if (found == known.end()) continue;
    found->second->push_back({index, fits.number(indexed("PSCAL", index + 1)).value_or(1),
                              fits.number(indexed("PZERO", index + 1)).value_or(0)});
  }
  if (date_.empty()) throw Error("{} has no DATE parameter.", fits.name());
  if (baseline_.empty() && (ant1_.empty() || ant2_.empty())) {
    throw Error("{} has neither BASELINE nor ANTENNA1 and ANTENNA2.", fits.name());
  }
}

Groups::Row Groups::read_row(const FitsFile& fits, std::int64_t group) {
  if (array_column_ == 0) fits.read_parameters(group, stored_);
  const auto sum = [&](const Sum& parameters) {
    double total = 0;
    for (const auto [index, scale, zero] : parameters) {
      if (array_column_ > 0) fits.read_cell(index + 1, group, 0, {&stored_[index], 1});
      total += stored_[index] * scale + zero;
    }
    return total;
  };
  const auto whole = [&](double value) {
    if (std::abs(value) < INT32_MAX) return static_cast<int>(std::lround(value));
    throw Error("Row {} of {} has {} where an index belongs.", group, fits.name(), value);
  };

  Row row{.time_jd = sum(date_)};
  if (!ant1_.empty() && !ant2_.empty()) {
    row.baseline = {whole(sum(ant1_)), whole(sum(ant2_))};
  } else {
    // Decided row by row, since some MWA files mix AIPS's baseline encoding with MIRIAD's.
    const int code = whole(std::floor(sum(baseline_) + 0.005));
    row.baseline = code > 65535 ? Baseline{(code - 65536) / 2048, (code - 65536) % 2048}
                                : Baseline{code / 256, code % 256};
    row.subarray = 1 + whole(100 * (sum(baseline_) - code));
  }
  if (!subarray_.empty()) row.subarray = whole(sum(subarray_));
  if (!setup_.empty()) row.setup = whole(sum(setup_));
  if (!source_.empty()) row.source = whole(sum(source_));
  return row;
}

}  // namespace rfiscope::uvfits
