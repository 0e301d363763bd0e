// The File menu: opening and selecting data, exporting, and saving figures.

#pragma once

#include "gui/actions/pipeline_actions.h"
#include "gui/dialogs/input_dialog.h"

namespace rfiscope::gui {

class FileActions : public QObject {
  Q_OBJECT

 public:
  FileActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
              PipelineActions& pipelines, const QList<QAction*>& restoring, QMenu& menu);

  QAction& opening() { return *open_; }
  QAction& selecting() { return *select_; }
  QAction& exporting() { return *export_; }

  /// Opens any mix of observations, datasets and pipeline files.
  void open_paths(const QStringList& paths);
  bool may_leave_edits();

 signals:
  /// The user has opened or dropped a file whose name is a model's.
  void model_named(const Path& path);

 private:
  void list_recent(QMenu& menu);
  void ask_and_open(InputDialog* dialog, const std::optional<Path>& edits,
                    const std::optional<PredictionFiles>& predictions,
                    const std::optional<Place>& place = {});
  void open_predictions();
  void show_export_dialog();
  void save_figure();

  Workspace& workspace_;
  BackgroundJobs& jobs_;
  PageArea& pages_;
  PipelineActions& pipelines_;
  QAction* open_ = nullptr;
  QAction* select_ = nullptr;
  QAction* export_ = nullptr;
};

}  // namespace rfiscope::gui
