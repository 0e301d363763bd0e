// Chooses the baseline, polarisation and spectral window. Changing one keeps the others if it can.

#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QTableView>
#include <QToolButton>

#include "gui/bars/main_bar.h"
#include "gui/panels/baseline_model.h"
#include "gui/state/workspace.h"

namespace rfiscope::gui {

class WaterfallChooser : public QWidget {
  Q_OBJECT

 public:
  explicit WaterfallChooser(Workspace& workspace);

  /// Adds the button that names the baseline and toggles `list`, with `previous` and `next` on its
  /// sides, and then the choices of polarisation and window.
  void add_controls(MainBar& bar, QAction& previous, QAction& next, QAction& list);
  /// Moves through the list as it is sorted and filtered.
  void step(int baselines);
  /// Lists only the antenna's baselines, by falling RFI share, and chooses the first.
  void show_antenna(int antenna);
  QSize sizeHint() const override;

 signals:
  /// The list has something to show that the user has asked for.
  void needs_showing();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void set_up_list();
  void list_baselines();
  void show_row();
  void show_choice();
  void choose(const std::vector<int>& groups);

  Workspace& workspace_;
  BaselineModel model_;
  bool showing_ = false;
  QLineEdit* filter_ = new QLineEdit;
  QTableView* list_ = new QTableView;
  QToolButton* button_ = nullptr;
  QComboBox* pols_ = new QComboBox(this);
  QComboBox* spws_ = new QComboBox(this);
};

}  // namespace rfiscope::gui
