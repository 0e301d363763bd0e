// The View menu: pages, navigation, zoom, the table of transmitters and the theme.

#pragma once

#include <QMenu>

#include "gui/panels/waterfall_chooser.h"
#include "gui/views/page_area.h"

namespace rfiscope::gui {

class ViewActions : public QObject {
  Q_OBJECT

 public:
  ViewActions(Workspace& workspace, PageArea& pages, WaterfallChooser& chooser, QMenu& menu);

  QAction& previous() { return *previous_; }
  QAction& next() { return *next_; }
  const QList<QAction*>& switches() const { return switches_; }

 private:
  void prefer_transmitters(const std::optional<Path>& table);
  void add_transmitter_menu(QMenu& view_menu);

  Workspace& workspace_;
  PageArea& pages_;
  QList<QAction*> switches_;
  QAction* previous_ = nullptr;
  QAction* next_ = nullptr;
};

}  // namespace rfiscope::gui
