#include "formats/ms/data_column.h"

#include <algorithm>
#include <complex>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope::ms {
namespace {

using Names = std::vector<std::string>;

std::optional<std::string> find_column(const Names& columns, const std::string& asked) {
  for (const std::string& wanted :
       asked.empty() ? Names{"DATA", "FLOAT_DATA"} : Names{asked, asked + "_DATA"}) {
    auto found = std::ranges::find(columns, wanted);
    if (found == columns.end()) found = std::ranges::find(columns, lower_case(wanted), lower_case);
    if (found != columns.end()) return *found;
  }
  return std::nullopt;
}

template <class Number>
void combine_samples(char sign, std::span<Number> first, const Number* second) {
  for (Number& value : first) {
    const Number other = *second++;
    value = sign == '-' ? value - other : sign == '+' ? value + other : value / other;
  }
}

}  // namespace

DataColumn::DataColumn(const Table& table, const std::string& file, const std::string& asked)
    : choices_(table.matrix_columns()) {
  std::erase_if(choices_,
                [&](const std::string& name) { return table.cell_shape(name, 0).size() != 2; });
  const std::size_t at =
      find_column(choices_, asked) ? std::string::npos : asked.find_first_of("-+/");
  Names parts{asked};
  if (at != std::string::npos) {
    sign_ = asked[at];
    parts = {trimmed(asked.substr(0, at)), trimmed(asked.substr(at + 1))};
    if (parts[0].empty() || parts[1].empty())
      throw UsageError("--column is '{}'; expected a name, or two as in corrected-model.", asked);
  }
  for (const std::string& part : parts) {
    const std::optional<std::string> column = find_column(choices_, part);
    if (!column) {
      throw Error("{} has no {} column with data; --column can be {}.", file,
                  part.empty() ? "DATA" : part, list_of(choices_, "or"));
    }
    operands_.push_back(*column);
  }
  complex_ = table.is_complex(operands_.front());
  if (complex_ != table.is_complex(operands_.back()))
    throw Error("In {}, only one of {} is complex.", file, list_of(operands_, "and"));

  const std::string chosen =
      sign_ == 0 ? operands_.front() : operands_.front() + sign_ + operands_.back();
  std::erase(choices_, chosen);
  choices_.insert(choices_.begin(), chosen);
}

void DataColumn::combine(std::span<float> first, const float* second) const {
  using Complex = std::complex<float>;
  if (!complex_) return combine_samples(sign_, first, second);
  combine_samples(sign_, std::span(reinterpret_cast<Complex*>(first.data()), first.size() / 2),
                  reinterpret_cast<const Complex*>(second));
}

}  // namespace rfiscope::ms
