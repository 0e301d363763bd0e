#include "gui/figure/colour_map.h"

#include "core/resources.h"
#include "core/text.h"

namespace rfiscope::gui {
namespace {

QImage plain(QRgb colour) {
  QImage map(256, 1, QImage::Format_RGB32);
  map.fill(QColor(colour));
  return map;
}

QImage load(const std::string& name) {
  QImage map = plain(0);
  int index = 0;
  for (const std::string& line : split(resource("colour_maps/" + name + ".txt"), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    for (const std::string& hex : split(line, ' ')) {
      map.setPixelColor(index++, 0, QColor(static_cast<QRgb>(std::stoul(hex, nullptr, 16))));
    }
  }
  return map;
}

}  // namespace

const QImage& colour_map(Picture::Tone tone) {
  static const std::array maps{load("viridis"), load("magma"), load("cyclic"), plain(0x30343b)};
  return maps.at(static_cast<std::size_t>(tone));
}

}  // namespace rfiscope::gui
