#include "gui/theme.h"

#include <QApplication>

#include "gui/widgets/flat_style.h"

namespace rfiscope::gui {
namespace {

bool is_dark(const QPalette& palette) {
  return palette.color(QPalette::Window).lightness() < 128;
}

}  // namespace

QPalette palette_of(Theme theme) {
  const auto pick = [theme](QRgb light, QRgb dark) {
    return QColor(theme == Theme::dark ? dark : light);
  };
  QPalette palette(pick(0xfbfbfc, 0x393e46), pick(0xeceef1, 0x25292e));
  palette.setColor(QPalette::Base, pick(0xffffff, 0x181b1f));
  palette.setColor(QPalette::AlternateBase, pick(0xf9fafb, 0x2e333a));
  palette.setColor(QPalette::Mid, pick(0xb4b9c0, 0x555c66));
  palette.setColor(QPalette::Highlight, pick(0x2b72c4, 0x3f87d8));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, pick(0x5f666f, 0x9aa2ad));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, pick(0x1d2126, 0xdfe3e8));
    palette.setColor(QPalette::Disabled, role, pick(0x9aa0a8, 0x767d87));
  }
  return palette;
}

void apply_theme(Theme theme) {
  if (dynamic_cast<FlatStyle*>(QApplication::style()) == nullptr)
    QApplication::setStyle(new FlatStyle);
  QApplication::setPalette(palette_of(theme));
}

QColor error_colour(const QPalette& palette) {
  return is_dark(palette) ? QColor(0xff8f87) : QColor(0xb3261e);
}

QColor warning_colour(const QPalette& palette) {
  return is_dark(palette) ? QColor(0xf0c060) : QColor(0x8a5a00);
}

QColor clean_colour(const QPalette& palette) {
  return is_dark(palette) ? QColor(0x5fb0f0) : QColor(0x2472b8);
}

QColor labelled_colour(const QPalette& palette) {
  return is_dark(palette) ? QColor(0xff5c7a) : QColor(0xe0264c);
}

Theme theme_of(const QPalette& palette) {
  return is_dark(palette) ? Theme::dark : Theme::light;
}

}  // namespace rfiscope::gui
