// Saves the session as it changes, and offers it back when the same files are opened again.

#pragma once

#include <set>

#include "gui/actions/pipeline_actions.h"
#include "gui/state/session_file.h"

namespace rfiscope::gui {

/// A stored part is replaced only once the user changes that part. So a look at the data, with the
/// offer ignored, does not lose the pipeline that was tuned for them.
class SessionKeeper : public QObject {
  Q_OBJECT

 public:
  /// With `keeps_pipeline`, the workspace's pipeline was named by the user, and no offer replaces
  /// it.
  SessionKeeper(Workspace& workspace, PageArea& pages, PipelineActions& pipelines,
                bool keeps_pipeline);
  SessionKeeper(const SessionKeeper&) = delete;
  SessionKeeper& operator=(const SessionKeeper&) = delete;
  ~SessionKeeper() override;

  /// Returns the menu entries that restore the last session, and the pipeline before that.
  QList<QAction*> restoring() { return {&restore_, &restore_earlier_}; }
  /// Saves what has changed, and returns whether the session now has the present pipeline.
  bool holds_pipeline();
  bool busy() const { return worker_.busy() || pause_.isActive(); }

 private:
  Session present() const;
  void follow_observation();
  void offer(const QJsonObject& stored);
  void restore(const QJsonObject& parts);
  void show_view(const Session& session);
  void save_soon();
  void save();
  void write();

  Workspace& workspace_;
  PageArea& pages_;
  PipelineActions& pipelines_;
  std::optional<Pipeline> named_pipeline_;
  QAction restore_{"Res&tore the last session"};
  QAction restore_earlier_{"Restore the pipeline &before that"};

  std::optional<std::set<Path>> files_;
  std::optional<Path> path_;  ///< Unset until the files' session has been loaded.
  bool failed_ = false;
  QJsonObject saved_;    ///< The session when it was last saved, or else when the files opened.
  QStringList changed_;  ///< The parts that the user has changed since they opened.
  QJsonValue stored_tuning_;  ///< The session file's tuning when the files opened.
  QJsonObject offered_;
  QJsonValue earlier_tuning_;
  QJsonValue unrestored_tuning_;    ///< The stored tuning, until it has been in this window.
  std::optional<Session> awaited_;  ///< Its view is shown once its selection has opened.
  QTimer pause_;                    ///< Limits the rate of writing during a drag.
  Worker worker_{Worker::WhenReplaced::completed};
};

}  // namespace rfiscope::gui
