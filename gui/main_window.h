// The main window, which puts the pages, docks, menus and bars together around a Workspace.

#pragma once

#include <QMainWindow>

#include "gui/actions/edit_actions.h"
#include "gui/actions/file_actions.h"
#include "gui/actions/label_tools.h"
#include "gui/actions/network_actions.h"
#include "gui/actions/session_keeper.h"
#include "gui/actions/view_actions.h"

namespace rfiscope::gui {

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// The workspace must outlive the window. `origin` is its pipeline's preset or file.
  /// `keeps_pipeline` says that the user named it, so that an earlier session's does not replace
  /// it.
  explicit MainWindow(Workspace& workspace, const std::string& origin = "default",
                      bool keeps_pipeline = false);

  WaterfallView& view() { return pages_->view(); }
  BackgroundJobs& jobs() { return jobs_; }
  NetworkJobs& network_jobs() { return network_jobs_; }
  SessionKeeper& session() { return *session_; }

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void add_actions(const std::string& origin, bool keeps_pipeline);
  void add_docks(QMenu& view_menu);
  void add_main_bar(EditActions& edits);
  /// Hides the docks while one pane fills the view, and then brings back those that were shown.
  void make_room(bool filled);
  void connect_messages();
  void recall_preferences();
  void suit_pipeline_to_cubes();
  void show_title();
  void tell_of_stored_edits();
  void show_warnings(const Frame& frame);
  void show_error(const QString& sentence);

  Workspace& workspace_;
  BackgroundJobs jobs_;
  NetworkJobs network_jobs_;
  PageArea* pages_;
  WaterfallChooser* chooser_;
  PipelineActions* pipelines_ = nullptr;
  FileActions* files_ = nullptr;
  ViewActions* views_ = nullptr;
  LabelTools* labels_ = nullptr;
  NetworkActions* networks_ = nullptr;
  /// Its destructor saves the session from the widgets, so it must be destroyed before them.
  std::unique_ptr<SessionKeeper> session_;
  QDockWidget* baselines_ = nullptr;
  QList<QDockWidget*> docks_put_away_;
  std::vector<Path> edits_told_of_;
  std::vector<std::string> file_warnings_;  ///< Held back until the files' first frame.
  std::vector<std::string> early_warnings_;
  bool told_of_tiles_ = false;
  bool warned_of_partial_view_ = false;
  QString stage_error_;  ///< Taken off the banner by the next frame that succeeds.
};

}  // namespace rfiscope::gui
