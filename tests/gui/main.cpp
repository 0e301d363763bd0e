#include <QApplication>
#include <QStandardPaths>

#include "gui/theme.h"
#include "gui/view/waterfall_view.h"
#include "support/suite.h"

int main(int argc, char** argv) {
  QStandardPaths::setTestModeEnabled(true);
  rfiscope::gui::WaterfallView::prepare_surface_format();
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  rfiscope::gui::apply_theme(rfiscope::gui::Theme::dark);
  return rfiscope::test::run_suites(QApplication::arguments());
}
