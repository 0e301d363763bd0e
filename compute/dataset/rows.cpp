#include "dataset/rows.h"

#include <cmath>

#include "core/error.h"

namespace rfiscope {

void Rows::set_type_and_shape(const std::string& name, Element element, Extents shape) {
  double elements = 1;
  for (const std::int64_t length : std::span(shape).subspan(shape.empty() ? 0 : 1))
    elements *= length < 1 ? NAN : static_cast<double>(length);
  if (shape.empty() || shape.front() < 0 || shape.front() > INT32_MAX || std::isnan(elements) ||
      elements > INT32_MAX)
    throw Error("{} has the shape {}, which is not that of a list of images.", name,
                text_of(shape));
  element_ = element;
  shape_ = std::move(shape);
}

std::int64_t Rows::row_elements() const {
  return elements_in(std::span(shape_).subspan(1));
}

std::vector<float> Rows::floats(std::int64_t row) const {
  std::vector<std::byte> bytes(row_bytes());
  read(row, 1, bytes.data());
  std::vector<float> all(row_elements() * (element_ == Element::complex64 ? 2 : 1));
  to_floats(element_, bytes.data(), row_elements(), all.data());
  return all;
}

}  // namespace rfiscope
