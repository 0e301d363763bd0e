// The pages' tabs, and beside them the controls of the current page.

#pragma once

#include <QComboBox>
#include <QHBoxLayout>
#include <QTabBar>
#include <QTimer>

#include "gui/state/workspace.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {

class PageBar : public QWidget {
  Q_OBJECT

 public:
  explicit PageBar(Workspace& workspace);

  /// Adds a button at the right end for each action that has an icon, while the action is visible.
  void add_buttons(const QList<QAction*>& actions);
  void show_frame(const Frame& frame);
  /// Moves by `by` patches, or in the gallery by that many pages.
  void step(int by);

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { make_room_for_tabs(); }

 private:
  /// Hides the buttons if the tabs would be cut short, since the Display panel has the same.
  void make_room_for_tabs();
  void add_for(std::vector<Page> pages, QWidget* control);
  /// Adds two buttons to the Inspect page, of which one is always down.
  template <class Enum>
  void add_alternatives(Enum Inspection::* member, std::span<const char* const> words,
                        const QStringList& tips);
  void add_channel_choice();
  void add_patch_controls();
  void add_comparison_controls();
  void show_subject();
  void set_blinking(bool on);

  Workspace& workspace_;
  QHBoxLayout* row_ = new QHBoxLayout(this);
  QWidget* buttons_ = new QWidget;
  QTabBar* tabs_ = new QTabBar;
  ElidedLabel* patch_ = new ElidedLabel("patch", QPalette::PlaceholderText);
  std::vector<std::pair<QWidget*, std::vector<Page>>> controls_;
  QToolButton* pin_ = nullptr;
  QToolButton* blink_ = nullptr;
  QTimer blinker_;
  std::vector<Footprint> patches_;
  int chosen_ = 0;  ///< An index into `patches_`, or in the gallery the first thumbnail shown.
  int thumbnails_ = 0;
};

}  // namespace rfiscope::gui
