// The window's work with networks: training, loading and saving them, and finding their mistakes.

#pragma once

#include "gui/state/workspace.h"
#include "workflows/train.h"

namespace rfiscope::gui {

inline constexpr auto kTrainingCancelled = "Cancelled; any earlier network is as it was.";

/// The network that comes of a job goes into the workspace's subject.
class NetworkJobs : public QObject {
  Q_OBJECT

 public:
  /// The workspace must outlive the jobs, and have an observation when one is started.
  explicit NetworkJobs(Workspace& workspace);

  /// Applies to the networks that are trained or loaded from now on. See PythonProcess.
  void use_python(const std::string& python) { python_ = python; }
  void use_device(Device device) { device_ = device; }

  /// Trains the present pipeline, or with `compares` the pinned one (A) and the present one (B).
  void start_training(bool compares, const TrainingEffort& effort, Splitting::By held_out);
  /// The user must have named the path. Unless `keeps_pipeline`, the model's own is taken.
  void start_loading(const Path& path, bool keeps_pipeline = false,
                     std::optional<double> threshold = {});
  /// There must be a network that was trained here.
  void start_saving(const Path& path);
  /// Scores the network on every waterfall.
  void start_ranking();

  /// Whether the network was trained here, and has been neither saved nor replaced.
  bool unsaved() const;

  Worker& trainer() { return trainer_; }
  Worker& ranker() { return ranker_; }
  Worker& loader() { return loader_; }
  bool busy() const { return trainer_.busy() || ranker_.busy() || loader_.busy() || saver_.busy(); }

 signals:
  void training_started(int pipelines, int steps);
  void learned(const Loss& loss);
  void trained(const TrainReport& report);
  /// The list is that of the workspace's present observation and network.
  void ranked(const std::vector<Disagreement>& disagreements);
  void done(const QString& summary, const std::vector<std::string>& warnings = {});
  void failed(const QString& sentence);

 private:
  void show(const NetworkUse& use);

  Workspace& workspace_;
  std::string python_;
  Device device_ = Device::automatic;
  std::optional<Network> saved_;
  int trainings_ = 0;  ///< Tells a cancelled training's last losses from the next one's.
  Worker trainer_{Worker::WhenReplaced::dropped};
  Worker ranker_{Worker::WhenReplaced::dropped};
  Worker loader_{Worker::WhenReplaced::dropped};
  Worker saver_{Worker::WhenReplaced::completed};
};

}  // namespace rfiscope::gui
