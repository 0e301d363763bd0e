// The Overview's findings on channels: the noise spectrum's threshold, and a table of the worst
// channels.

#pragma once

#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include "gui/state/background_jobs.h"

namespace rfiscope::gui {

class ChannelPanel : public QWidget {
  Q_OBJECT

 public:
  ChannelPanel(Workspace& workspace, BackgroundJobs& jobs);

 signals:
  void channel_picked(int channel);
  void said(const QString& sentence);

 private:
  QWidget* make_threshold();
  void show_frame(const Frame& frame);
  void label_the_mask();
  void save_table();

  Workspace& workspace_;
  BackgroundJobs& jobs_;
  std::shared_ptr<const Findings> findings_;
  QLabel* summary_ = new QLabel;
  QPushButton* label_ = new QPushButton("Label on every baseline");
  QPushButton* save_ = new QPushButton("Save as CSV…");
  QTableWidget* table_ = new QTableWidget(0, 5);
};

}  // namespace rfiscope::gui
