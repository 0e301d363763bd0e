#include "gui/view/readout.h"

#include <QStringList>

#include "core/utc.h"
#include "gui/figure/ticks.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

std::string place_in(const Waterfall& waterfall, Point p) {
  const Axis& hertz = waterfall.group.frequencies_hz;
  const Axis& jd = waterfall.group.times_jd;
  std::string text;
  if (hertz.known()) text += fmt::format("{:.7g} MHz  ", hertz[p.row] / 1e6);
  if (jd.known()) {
    const int decimals = jd.size() > 1 ? clock_decimals((jd[1] - jd[0]) * 86400 * 1.01) : 0;
    text += utc_clock(jd[p.col], decimals) + " UTC  ";
  }
  return text + fmt::format("[{}, {}]", p.row, p.col);
}

std::string input_at(const Image& image, Point p) {
  const std::complex<double> z = image.at(p);
  if ((image.mark(p) & kInvalid) != 0) return "invalid";
  if (!image.layout.complex) return fmt::format("input {:.4g}", z.real());
  return fmt::format("|z| {:.4g}  φ {:.2f}", std::abs(z), std::arg(z));
}

}  // namespace

QString readout(const Frame& frame, const Backend& backend, int pane, Spot spot) {
  const Waterfall& waterfall = *frame.subject.waterfall;
  const Picture& pointed = frame.panes[pane].picture;
  const Point p = spot.in(pointed.shape);
  QStringList parts;
  if (pointed.in_place) {
    parts << qt(place_in(waterfall, p)) << qt(input_at(waterfall.image, p));
  } else {
    parts << qt(fmt::format("row {}, column {}", p.row, p.col));
  }

  Mark mark = 0;
  backend.peek(&mark, pointed.labels.get() + pointed.shape.offset(p), sizeof mark);
  for (const Pane& other : frame.panes) {
    const Picture& picture = other.picture;
    // Other pictures count only where their samples are the same ones.
    const bool same = picture.marks == pointed.marks || (picture.in_place && pointed.in_place);
    if (!same || picture.shows_labels) continue;
    const std::optional<float> value = value_at(backend, picture, p);
    parts << qt(picture.title + (value ? fmt::format(" {:.4g}", *value) : " invalid"));
  }
  if ((mark & kLabelled) != 0) parts << "labelled";
  return parts.join("  ·  ");
}

}  // namespace rfiscope::gui
