#include "core/axis.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

namespace rfiscope {

Axis::Axis(const std::vector<double>& values) : Axis(precise({values.begin(), values.end()})) {}

Axis Axis::precise(std::vector<PreciseCoordinate> values) {
  Axis axis;
  axis.size_ = static_cast<int>(values.size());
  axis.table_ = std::make_shared<const std::vector<PreciseCoordinate>>(std::move(values));
  axis.measure_spacing();
  return axis;
}

Axis Axis::unknown(int size) {
  Axis axis(size, 0, 1);
  axis.known_ = false;
  return axis;
}

PreciseCoordinate Axis::exact(int index) const {
  if (table_) return (*table_)[index];
  if (!restarts_) return first_ + index * step_;
  const Restart& last = *(std::ranges::upper_bound(*restarts_, index, {}, &Restart::index) - 1);
  return last.value + (index - last.index) * step_;
}

bool Axis::monotonic() const {
  if (!table_) return step_ != 0;
  const bool falls = descends();
  const auto breaks = [falls](PreciseCoordinate a, PreciseCoordinate b) {
    return falls ? !(b < a) : !(b > a);
  };
  return std::ranges::adjacent_find(*table_, breaks) == table_->end();
}

bool Axis::sorted() const {
  return !table_ || std::ranges::is_sorted(*table_) ||
         std::ranges::is_sorted(*table_, std::greater());
}

bool Axis::finite() const {
  const auto is_finite = [](PreciseCoordinate value) { return std::isfinite(value); };
  return table_ ? std::ranges::all_of(*table_, is_finite) : is_finite(front()) && is_finite(back());
}

void Axis::measure_spacing() {
  if (size_ < 2) return;
  std::vector<double> steps;
  if (table_) {
    for (int i = 1; i < size_; ++i) steps.push_back(step_to(i));
    const auto median = steps.begin() + (size_ - 2) / 2;
    std::ranges::nth_element(steps, median);
    spacing_ = *median;
  } else {
    for (const Restart& restart : *restarts_) {
      if (restart.index > 0) steps.push_back(step_to(restart.index));
    }
  }
  for (const double step : steps) unevenness_ = std::max(unevenness_, std::abs(step - spacing_));
  // The mean step is more precise than the difference of two neighbouring Julian dates.
  if (table_ && even()) spacing_ = static_cast<double>(exact(size_ - 1) - exact(0)) / (size_ - 1);
}

Axis Axis::slice(Span part) const {
  if (part.count == size_) return *this;
  if (table_) return precise({table_->begin() + part.first, table_->begin() + part.end()});
  Axis axis(part.count, exact(part.first), step_);
  axis.known_ = known_;
  if (!restarts_) return axis;
  std::vector<Restart> restarts{{0, axis.first_}};
  for (const auto [index, value] : *restarts_) {
    if (index > part.first && index < part.end()) restarts.push_back({index - part.first, value});
  }
  axis.restarts_ = std::make_shared<const std::vector<Restart>>(std::move(restarts));
  axis.measure_spacing();
  return axis;
}

Axis Axis::joined(std::span<const Axis> parts) {
  if (parts.size() == 1) return parts.front();
  // Avoid a table if possible: a filterbank can have too many times to fit in memory.
  const double step = parts.front().step_;
  const auto regular = [&](const Axis& part) { return !part.table_ && part.step_ == step; };
  if (std::ranges::all_of(parts, regular)) {
    Axis whole(0, parts.front().first_, step);
    std::vector<Restart> restarts;
    restarts.reserve(parts.size());
    for (const Axis& part : parts) {
      for (const auto [index, value] :
           part.restarts_ ? *part.restarts_ : std::vector<Restart>{{0, part.first_}})
        restarts.push_back({whole.size_ + index, value});
      whole.size_ += part.size_;
    }
    whole.restarts_ = std::make_shared<const std::vector<Restart>>(std::move(restarts));
    whole.measure_spacing();
    return whole;
  }

  std::vector<PreciseCoordinate> values;
  for (const Axis& part : parts) {
    for (int i = 0; i < part.size(); ++i) values.push_back(part.exact(i));
  }
  return precise(std::move(values));
}

Axis Axis::shifted(double offset) const {
  if (offset == 0) return *this;
  std::vector<PreciseCoordinate> values(size_);
  for (int i = 0; i < size_; ++i) values[i] = exact(i) + offset;
  return precise(std::move(values));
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
  const Range step{(*this)[below], (*this)[below + 1]};
  return below + (step.width() != 0 ? step.share_of(value) : 0);
}

Span times_between(const Axis& jd, Range range) {
  // About a millisecond: formats round the same time differently.
  constexpr double kSlackDays = 1e-8;
  const auto before = [&](double moment) {
    const auto all = std::views::iota(0, jd.size());
    return static_cast<int>(
        std::ranges::partition_point(all, [&](int i) { return jd[i] < moment; }) - all.begin());
  };
  const double slack = std::min(kSlackDays, jd.spacing() / 4);
  return {before(range.low - slack), before(range.high + slack) - before(range.low - slack)};
}

}  // namespace rfiscope
