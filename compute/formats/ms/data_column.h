// What --column chooses in a Measurement Set: one data column, or two and what to do with them.

#pragma once

#include <span>

#include "formats/ms/table.h"

namespace rfiscope::ms {

class DataColumn {
 public:
  /// `asked` is empty, a name such as "corrected", or two with one of "-+/" between them.
  DataColumn(const Table& table, const std::string& file, const std::string& asked);

  /// The one or two columns to read.
  const std::vector<std::string>& operands() const { return operands_; }
  /// What --column may be, beginning with what was chosen.
  const std::vector<std::string>& choices() const { return choices_; }
  bool is_complex() const { return complex_; }

  /// Puts the result into `first`. Complex samples are pairs of floats.
  void combine(std::span<float> first, const float* second) const;

 private:
  std::vector<std::string> operands_;
  std::vector<std::string> choices_;
  char sign_ = 0;
  bool complex_ = true;
};

}  // namespace rfiscope::ms
