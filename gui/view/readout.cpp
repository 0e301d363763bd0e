#include "gui/view/readout.h"

#include <QStringList>

#include "gui/figure/picture_scale.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

std::string place_in(const Picture& picture, const Group& group, Point p) {
  std::string text;
  for (const int axis : {kRowAxis, kColAxis}) {
    const std::string place = place_along(picture, group, axis, axis == kRowAxis ? p.row : p.col);
    if (!place.empty()) text += place + "  ";
  }
  return text + (picture.in_place ? fmt::format("[{}, {}]", p.row, p.col)
                                  : fmt::format("row {}, column {}", p.row, p.col));
}

std::string input_at(const Waterfall& waterfall, Point p) {
  const Image& image = waterfall.image;
  if (image.layout.depth > 0) p.row += waterfall.pol * image.layout.shape.rows;
  const std::complex<double> z = image.at(p);
  if ((image.mark(p) & kInvalid) != 0) return "invalid";
  if (!image.layout.complex) return fmt::format("input {:.4g}", z.real());
  return fmt::format("|z| {:.4g}  φ {:.2f}", std::abs(z), std::arg(z));
}

/// Null if there is no label.
const char* label_at(const Backend& backend, const Picture& picture, Point p) {
  constexpr std::array<const char*, 5> kWords{nullptr, "labelled", "hit", "miss", "false flag"};
  const std::int64_t at = picture.shape.offset(p);
  std::uint8_t byte = 0;
  backend.peek(
      &byte,
      picture.tints ? static_cast<void*>(picture.tints.get() + at) : picture.marks.get() + at, 1);
  return kWords.at(picture.tints ? byte : byte & kLabelled);
}

}  // namespace

QString readout(const Frame& frame, const Backend& backend, int pane, Spot spot) {
  const Waterfall& waterfall = *frame.subject.waterfall;
  const Picture& pointed = frame.panes[pane].picture;
  const Point p = spot.in(pointed.shape);
  QStringList parts{qt(place_in(pointed, waterfall.group, p))};
  if (pointed.in_place) parts << qt(input_at(waterfall, p));

  for (const Pane& other : frame.panes) {
    const Picture& picture = other.picture;
    // Other pictures count only where their samples are the same ones.
    const bool same = picture.marks == pointed.marks || (picture.in_place && pointed.in_place);
    if (!same || picture.tints) continue;
    const std::optional<float> value = value_at(backend, picture, p);
    parts << qt(picture.title + (value ? fmt::format(" {:.4g}", *value) : " invalid"));
  }
  if (const char* word = label_at(backend, pointed, p)) parts << word;
  return parts.join("  ·  ");
}

}  // namespace rfiscope::gui
