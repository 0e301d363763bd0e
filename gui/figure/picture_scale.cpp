#include "gui/figure/picture_scale.h"

#include <algorithm>

#include "core/coordinates.h"
#include "core/utc.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

using Domain = AxisMeaning::Domain;

std::string spoken(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

const char* why_no_units(const Picture& picture, const PictureAxis& along) {
  if (along.by_patch) return "patch by patch";
  const bool both =
      !picture.axes[0].axis_map.is_defined() && !picture.axes[1].axis_map.is_defined();
  const bool stored = std::ranges::all_of(
      picture.axes, [](const PictureAxis& axis) { return axis.meaning.domain == Domain::stored; });
  return both && stored ? "time and frequency mixed" : "axes mixed";
}

/// `readings` is an ascending range of channel or time indices.
Scale stored_scale(const Coordinates& coordinates, int axis, Range readings, int most) {
  const Range samples{readings.low + 0.5, readings.high + 0.5};
  return axis == kRowAxis ? frequency_scale(coordinates.stored(), samples, most)
                          : time_scale(coordinates.stored(), samples, most);
}

std::string stored_place(const WaterfallGroup& group, int axis, double index) {
  if (axis == kRowAxis) return fmt::format("{:.7g} MHz", group.frequencies_hz.at(index) / 1e6);
  const Axis& jd = group.times_jd;
  const int decimals = jd.size() > 1 ? clock_decimals(jd.step_to(1) * kDaySeconds * 1.01) : 0;
  return utc_clock(group.time_scale.to_utc(jd.at(index)), decimals) + " UTC";
}

}  // namespace

Scale picture_scale(const Picture& picture, const WaterfallGroup& group, int axis, Range view,
                    int most) {
  const PictureAxis& along = picture.axes.at(axis - kRowAxis);
  const int length = axis == kRowAxis ? picture.shape.rows : picture.shape.cols;
  const Range samples{view.low * length, view.high * length};
  if (along.bare) return index_scale(axis == kRowAxis ? "row" : "column", samples, most);
  if (along.names) {
    const Range readings{along.axis_map.at(samples.low - 0.5),
                         along.axis_map.at(samples.high - 0.5)};
    return name_scale(qt(along.noun), *along.names, readings, most);
  }
  if (!along.axis_map.is_defined()) {
    const auto title =
        fmt::format("{}: {}", axis == kRowAxis ? "row" : "column", why_no_units(picture, along));
    return index_scale(qt(title), samples, most);
  }

  const Coordinates coordinates(axis, along.meaning, group.shown_axis(axis));
  const bool stored = along.meaning.domain == Domain::stored;
  Range shown{along.axis_map.at(samples.low - 0.5), along.axis_map.at(samples.high - 0.5)};
  if (!stored) shown = {coordinates.at(shown.low), coordinates.at(shown.high)};
  const bool descends = shown.width() < 0;
  if (descends) std::swap(shown.low, shown.high);
  Scale scale = stored ? stored_scale(coordinates, axis, shown, most)
                       : Scale{qt(spoken(coordinates.name()) + " (" + coordinates.unit() + ")"),
                               round_ticks(shown, most)};
  if (descends) scale.reverse();
  if (along.meaning.approximate) scale.title.prepend("≈ ");
  return scale;
}

std::optional<double> share_at_reading(const Picture& picture, int axis, double reading) {
  const PictureAxis& along = picture.axes.at(axis - kRowAxis);
  if (!along.axis_map.is_defined() || along.meaning.domain != Domain::stored || along.names)
    return std::nullopt;
  return ((reading - along.axis_map.first) / along.axis_map.step + 0.5) /
         (axis == kRowAxis ? picture.shape.rows : picture.shape.cols);
}

std::string place_along(const Picture& picture, const WaterfallGroup& group, int axis, int sample) {
  const PictureAxis& along = picture.axes.at(axis - kRowAxis);
  if (!along.axis_map.is_defined()) return {};
  const Coordinates coordinates(axis, along.meaning, group.axis(axis));
  const double reading = along.axis_map.at(sample);
  if (along.names) return along.names->at(std::min<std::size_t>(reading, along.names->size() - 1));
  const char* about = along.meaning.approximate ? "≈ " : "";
  if (along.meaning.domain != Domain::stored) {
    return fmt::format("{} {}{:.6g} {}", spoken(coordinates.name()), about,
                       coordinates.at(reading) + 0.0, coordinates.unit());
  }
  // Samples beyond the ends were filled in by a boundary mode, and have no coordinate.
  const Axis& stored = coordinates.stored();
  if (!stored.known() || reading < -0.5 || reading > stored.size() - 0.5) return {};
  return about + stored_place(group, axis, reading);
}

}  // namespace rfiscope::gui
