#include "gui/views/readout.h"

#include <QStringList>

#include "core/text.h"
#include "gui/figure/occupancy_plots.h"
#include "gui/figure/picture_scale.h"
#include "gui/text.h"
#include "preview/overview.h"

namespace rfiscope::gui {
namespace {

std::string place_in(const Picture& picture, const WaterfallGroup& group, Point p) {
  std::string text;
  for (const int axis : {kRowAxis, kColAxis}) {
    const std::string place = place_along(picture, group, axis, axis == kRowAxis ? p.row : p.col);
    if (!place.empty()) text += place + "  ";
  }
  if (picture.quantity.starts_with(Overview::kPrefix)) return trimmed(text);
  return text + (picture.in_place ? fmt::format("[{}, {}]", p.row, p.col)
                                  : fmt::format("row {}, column {}", p.row, p.col));
}

std::string input_at(const Waterfall& waterfall, Point p) {
  const Planes image(waterfall.samples());
  if (image.layout.depth > 0) p.row += waterfall.pol * image.layout.shape.rows;
  const std::int64_t at = image.layout.shape.offset(p);
  if ((image.masks[at] & kInvalid) != 0) return "invalid";
  const float* value = image.values + at * image.parts();
  const std::complex<double> z(value[0], image.layout.complex ? value[1] : 0);
  if (!image.layout.complex) return fmt::format("input {:.4g}", z.real());
  return fmt::format("|z| {:.4g}  φ {:.2f}", std::abs(z), std::arg(z));
}

std::string transmitters_in(const Frame& frame, const Picture& picture, int row) {
  const Axis& hertz = frame.group().frequencies_hz;
  if (!hertz.known() || !share_at_reading(picture, kRowAxis, 0)) return {};
  const double channel = picture.axes[0].axis_map.at(row);
  return channel < -0.5 || channel > hertz.size() - 0.5
             ? ""
             : transmitters_at(*frame.subject.transmitters, hertz.at(channel));
}

/// Returns the panes' pictures, with each RGB composite replaced by its components.
std::vector<const Picture*> plain_pictures(const Frame& frame) {
  std::vector<const Picture*> pictures;
  for (const Pane& pane : frame.panes) {
    if (pane.picture.components.empty()) pictures.push_back(&pane.picture);
    for (const Picture& component : pane.picture.components) pictures.push_back(&component);
  }
  return pictures;
}

/// Returns null if the sample has no label.
const char* label_at(const Backend& backend, const Picture& picture, Point p, bool comparing) {
  using Words = std::array<const char*, 5>;
  const Words words = comparing ? Words{nullptr, "labelled", "labelled in both",
                                        "labelled in A only", "labelled in B only"}
                                : Words{nullptr, "labelled", "hit", "miss", "false flag"};
  const std::int64_t at = picture.offset_of(p);
  std::uint8_t byte = 0;
  backend.peek(
      &byte,
      picture.tints ? static_cast<void*>(picture.tints.get() + at) : picture.masks.get() + at, 1);
  return words.at(picture.tints ? byte : byte & kLabelled);
}

QString matrix_readout(const Frame& frame, const Picture& picture, Point cell) {
  const std::optional<BaselineSums> sums = Overview::baseline_at(frame, picture, cell);
  if (!sums) return "The selection has no such baseline.";
  const WindowSurvey& window = *frame.findings->window;
  QStringList parts{qt(with_names(name_of(sums->baseline), window.antenna_names, sums->baseline))};
  if (sums->occupancy.samples == 0) return parts.front() + "  ·  no valid sample";
  parts << percent_in_words(sums->occupancy.share()) + " labelled";
  if (std::isfinite(sums->noise())) parts << qt(fmt::format("noise {:.3g}", sums->noise()));
  if (const std::optional<float> db = value_at(*frame.backend, frame.panes.back().picture, cell))
    parts.back() += qt(fmt::format(" ({:+.1f} dB)", *db));
  return parts.join("  ·  ") + "  ·  a click opens it";
}

QString plot_readout(const Figure& figure, QPointF point) {
  const auto percent = [](const Occupancy& occupancy) {
    return fmt::format("{:.3g}% labelled", 100 * occupancy.share());
  };
  const auto& findings = figure.frame().findings;
  if (const std::optional<int> channel = channel_at(figure, point)) {
    QStringList parts{
        qt(place_along({}, findings->window->whole, kRowAxis, *channel)),
        qt(findings->transmitters_in(*channel)),
        qt(percent(findings->window->channels[*channel / findings->window->channel_width]))};
    parts.removeAll("");
    return parts.join("  ·  ");
  }
  if (const std::optional<int> antenna = antenna_at(figure, point))
    return qt(fmt::format("antenna {}  ·  {}",
                          antenna_title(findings->window->antenna_names, *antenna),
                          percent(findings->window->antennas.at(*antenna))));
  if (findings || !figure.layout().strip.contains(point.toPoint())) return {};
  return "ROC is 1 if all labelled samples are greater than the clean ones, 0 if all are less, and "
         "0.5 if the channel cannot tell. Drag a limit to edit it; the wheel zooms.";
}

}  // namespace

QString readout(const Figure& figure, QPointF point) {
  const Frame& frame = figure.frame();
  const std::optional<int> pane = figure.pane_at(point);
  for (const int each : figure.shown_panes()) {
    if (figure.fill_button(each).contains(point.toPoint()))
      return frame.filled ? "Shows all the panes again (Esc)"
                          : "Fills the view with this pane, as a double click does";
  }
  if (!pane) return plot_readout(figure, point);
  const Waterfall& waterfall = *frame.subject.waterfall;
  const Picture& pointed = figure.picture(*pane);
  const Point p = figure.spot_at(*pane, point).in(pointed.shape);
  if (pointed.axes[0].names) return matrix_readout(frame, pointed, p);
  QStringList parts{qt(place_in(pointed, frame.group(), p))};
  if (const std::string names = transmitters_in(frame, pointed, p.row); !names.empty())
    parts << qt(names);
  if (pointed.in_place && !frame.in_tiles && frame.subject.page != Page::inspect)
    parts << qt(input_at(waterfall, p));
  for (const Picture* other : plain_pictures(frame)) {
    const Picture& picture = *other;
    // Only pictures that share the pointed one's sample grid are read.
    const bool same = picture.masks == pointed.masks || (picture.in_place && pointed.in_place);
    const bool is_input = picture.quantity.starts_with("input");
    if (!same || (is_input && !frame.in_tiles) || picture.tone == Picture::Tone::mask) continue;
    std::optional<float> value = value_at(*frame.backend, picture, p);
    if (value && (is_input || frame.subject.page == Page::inspect) && picture.logarithmic)
      value = std::log10(*value);
    const std::string name =
        frame.subject.page == Page::compare && picture.tone != Picture::Tone::difference
            ? picture.heading.substr(0, 1)
            : picture.title;
    parts << qt(name + (value ? fmt::format(" {:.4g}{}", *value, picture.unit) : " invalid"));
  }
  if (const char* word = label_at(*frame.backend, pointed, p, frame.subject.page == Page::compare))
    parts << word;
  return parts.join("  ·  ");
}

}  // namespace rfiscope::gui
