#include "core/coordinates.h"

#include "core/utc.h"

namespace rfiscope {

using Domain = AxisMeaning::Domain;

Coordinates::Coordinates(int axis, AxisMeaning meaning, Axis stored)
    : axis_(axis), meaning_(std::move(meaning)), stored_(std::move(stored)) {
  // One sample has no spacing to take the reciprocal of.
  if (meaning_.domain != Domain::stored && stored_.size() == 1) stored_ = Axis::unknown(1);
}

std::string Coordinates::name() const {
  if (meaning_.renamed || meaning_.domain == Domain::stored) return meaning_.label;
  return meaning_.domain == Domain::reciprocal ? kReciprocalLabels.at(axis_)
                                               : meaning_.label + "_offset";
}

std::string Coordinates::unit() const {
  if (!stored_.known()) return meaning_.domain == Domain::reciprocal ? "cycles/sample" : "samples";
  constexpr std::array kFrequencyUnits{"Hz", "ns", "MHz"};
  constexpr std::array kTimeUnits{"JD", "mHz", "s"};
  return (axis_ == kRowAxis ? kFrequencyUnits : kTimeUnits).at(static_cast<int>(meaning_.domain));
}

double Coordinates::at(double position) const {
  if (std::isnan(position)) return position;
  if (!stored_.known()) return position + (meaning_.domain == Domain::stored ? stored_.front() : 0);
  if (meaning_.domain == Domain::stored) return stored_.at(position);
  const bool is_frequency = axis_ == kRowAxis;
  const double step = stored_.spacing() * (is_frequency ? 1e-6 : kDaySeconds);  // In MHz or s.
  return meaning_.domain == Domain::reciprocal ? 1e3 * position / step : position * step;
}

}  // namespace rfiscope
