#include <QApplication>
#include <QTemporaryDir>

#include "gui/theme.h"
#include "gui/views/graphics.h"
#include "support/suite.h"

int main(int argc, char** argv) {
  // Suites that run at once must not share their preferences.
  const QTemporaryDir home;
  qputenv("XDG_CONFIG_HOME", home.path().toUtf8());
  qputenv("XDG_DATA_HOME", home.path().toUtf8());
  rfiscope::gui::Graphics::prepare_surface_format();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  rfiscope::gui::apply_theme(rfiscope::gui::Theme::dark);
  return rfiscope::test::run_suites(QApplication::arguments());
}
