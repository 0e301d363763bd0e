// The Overview's findings on antennas: which stand out, and buttons to label or exclude one.

#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include "gui/bars/banner.h"
#include "gui/state/workspace.h"

namespace rfiscope::gui {

/// It is hidden for data without antennas.
class AntennaPanel : public QWidget {
  Q_OBJECT

 public:
  AntennaPanel(Workspace& workspace, Banner& banner);

 signals:
  /// The user wants to see the antenna's baselines.
  void antenna_picked(int antenna);

 private:
  QPushButton* add_button(QBoxLayout& row, const QString& text, const QString& tip,
                          void (AntennaPanel::*act)(int));
  void show_frame(const Frame& frame);
  void show_findings(std::shared_ptr<const Findings> findings, bool complete);
  std::optional<int> chosen() const;
  QString title_of(int antenna) const;
  void open(int antenna) { emit antenna_picked(antenna); }
  void label(int antenna);
  void exclude(int antenna);

  Workspace& workspace_;
  Banner& banner_;
  std::shared_ptr<const Findings> findings_;
  QLabel* summary_;
  QTableWidget* table_ = new QTableWidget(0, 4);
  QList<QPushButton*> buttons_;  ///< Those that act on the chosen antenna.
  QPushButton* include_ = new QPushButton("Include all again");
};

}  // namespace rfiscope::gui
