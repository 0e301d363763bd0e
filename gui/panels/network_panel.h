// The side panel's tab for training a network, and for finding where it and the labels differ.

#pragma once

#include <QComboBox>
#include <QPushButton>
#include <QTableWidget>

#include "gui/actions/network_actions.h"
#include "gui/panels/training_plot.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {

class NetworkPanel : public QWidget {
  Q_OBJECT

 public:
  NetworkPanel(Workspace& workspace, NetworkJobs& jobs, NetworkActions& actions, PageArea& pages);

 private:
  QLayout* make_settings();
  void refresh();
  void show_report(const TrainReport& report);
  void show_disagreements(std::vector<Disagreement> disagreements);

  Workspace& workspace_;
  NetworkJobs& jobs_;
  NetworkActions& actions_;
  QComboBox* effort_ = new QComboBox;
  QComboBox* held_out_ = new QComboBox;
  QPushButton* train_ = new QPushButton;
  TrainingPlot* plot_ = new TrainingPlot;
  QLabel* result_ = make_paragraph("training result");
  QLabel* remarks_ = make_paragraph("training remarks", QPalette::PlaceholderText);
  QTableWidget* table_ = new QTableWidget(0, 3);
  std::vector<Disagreement> disagreements_;  ///< One for each row of the table.
};

}  // namespace rfiscope::gui
