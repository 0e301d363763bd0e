// The Network menu.

#pragma once

#include <QMenu>

#include "gui/state/network_jobs.h"
#include "gui/views/page_area.h"

namespace rfiscope::gui {

struct TitledEffort {
  const char* title;
  TrainingEffort effort;
};

inline constexpr std::array kEfforts{TitledEffort{"Quick", TrainingEffort::quick()},
                                     TitledEffort{"Standard", {}},
                                     TitledEffort{"Thorough", {TrainingEffort::Size::large, 4000}}};

class NetworkActions : public QObject {
  Q_OBJECT

 public:
  NetworkActions(Workspace& workspace, NetworkJobs& jobs, PageArea& pages, QMenu& menu);

  QAction& training() { return *train_; }
  QAction& opening() { return *open_; }
  QAction& saving() { return *save_; }
  QAction& ranking() { return *rank_; }

  /// Whether Train compares A and B, as it does on the Compare page.
  bool compares() const { return workspace_.subject().page == Page::compare; }
  /// An index into kEfforts. Comparing has one of its own.
  int& effort() { return compares() ? comparing_effort_ : training_effort_; }
  Splitting::By held_out = Splitting::By::time;

  void open(const Path& path);
  void cancel_training();
  /// Asks before a trained network is lost unsaved. Returns false if the user wants to keep it.
  bool may_drop_network();

 signals:
  void network_changed();
  /// Emitted when a job has begun whose results the side panel shows.
  void panel_wanted();

 private:
  void train();
  void save();
  void choose_python();
  void follow_subject();

  Workspace& workspace_;
  NetworkJobs& jobs_;
  PageArea& pages_;
  std::optional<Network> shown_;
  int training_effort_ = 1;
  int comparing_effort_ = 0;
  QAction* train_;
  QAction* open_;
  QAction* save_;
  QAction* rank_;
  QAction* close_;
};

}  // namespace rfiscope::gui
