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

bool Axis::sorted() const {
  return !table_ || std::ranges::is_sorted(*table_) ||
         std::ranges::is_sorted(*table_, std::greater());
}

bool Axis::finite() const {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  return table_ ? std::ranges::all_of(*table_, is_finite) : is_finite(front()) && is_finite(back());
}

Axis Axis::slice(Span part) const {
  if (part.count == size_) return *this;
  if (table_) return Axis({table_->begin() + part.first, table_->begin() + part.end()});
  Axis axis(part.count, (*this)[part.first], step_);
  axis.known_ = known_;
  return axis;
}

Axis Axis::joined(std::span<const Axis> parts) {
  if (parts.size() == 1) return parts.front();
  // A recording that goes on in the next file stays evenly spaced, and takes no memory.
  Axis whole = parts.front();
  const auto continues = [&whole](const Axis& next) {
    const double expected = whole.first_ + whole.size_ * whole.step_;
    const double slack = std::max(std::abs(whole.step_) / 100, std::abs(expected) * 1e-15);
    whole.size_ += next.size_;
    return !whole.table_ && !next.table_ && next.step_ == whole.step_ &&
           std::abs(next.first_ - expected) <= slack;
  };
  if (std::ranges::all_of(parts.subspan(1), continues)) return whole;

  std::vector<double> values;
  for (const Axis& part : parts) {
    for (int i = 0; i < part.size(); ++i) values.push_back(part[i]);
  }
  return Axis(std::move(values));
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
