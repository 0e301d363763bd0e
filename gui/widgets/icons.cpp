#include "gui/widgets/icons.h"

#include <QBuffer>
#include <QGuiApplication>
#include <QIconEngine>
#include <QImageReader>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>

#include "core/resources.h"

namespace rfiscope::gui {
namespace {

class ThemedIcon final : public QIconEngine {
 public:
  explicit ThemedIcon(const char* name) : name_(name) {}

  QIconEngine* clone() const override { return new ThemedIcon(name_.c_str()); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect,
                        pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QPalette::ColorGroup group =
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
    const QString colour = QGuiApplication::palette().color(group, QPalette::ButtonText).name();
    const QString key = QString("%1 %2 %3").arg(name_.c_str(), colour).arg(size.width());
    QPixmap drawn;
    if (QPixmapCache::find(key, &drawn)) return drawn;
    QBuffer svg;
    svg.setData(QByteArrayView(resource("icons/" + name_ + ".svg"))
                    .toByteArray()
                    .replace("currentColor", colour.toUtf8()));
    QImageReader reader(&svg, "svg");
    reader.setScaledSize(size);
    drawn = QPixmap::fromImageReader(&reader);
    QPixmapCache::insert(key, drawn);
    return drawn;
  }

 private:
  std::string name_;
};

}  // namespace

QIcon icon_named(const char* name) {
  return QIcon(new ThemedIcon(name));
}

}  // namespace rfiscope::gui
