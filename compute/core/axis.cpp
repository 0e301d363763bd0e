#include "core/axis.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace rfiscope {

Axis::Axis(std::vector<double> values)
    : size_(static_cast<int>(values.size())),
      table_(std::make_shared<const std::vector<double>>(std::move(values))) {}

Axis Axis::unknown(int size) {
  Axis axis(size, 0, 1);
  axis.known_ = false;
  return axis;
}

double Axis::operator[](int index) const {
  return table_ ? (*table_)[index] : first_ + index * step_;
}

bool Axis::monotonic() const {
  if (!table_) return step_ != 0;
  const bool falls = descends();
  const auto breaks = [falls](double a, double b) { return falls ? !(b < a) : !(b > a); };
  return std::ranges::adjacent_find(*table_, breaks) == table_->end();
}

double Axis::at(double position) const {
  if (size_ == 1) return front();
  const int below = static_cast<int>(std::clamp(std::floor(position), 0.0, size_ - 2.0));
  return Range{(*this)[below], (*this)[below + 1]}.at(position - below);
}

double Axis::position_of(double value) const {
  const bool falls = descends();
  const auto steps = std::views::iota(0, size_ - 2);
  const auto passed = [&](int step) { return ((*this)[step + 1] < value) != falls; };
  const auto below = static_cast<int>(std::ranges::partition_point(steps, passed) - steps.begin());
  return below + Range{(*this)[below], (*this)[below + 1]}.share_of(value);
}

}  // namespace rfiscope
