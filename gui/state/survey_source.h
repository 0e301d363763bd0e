// Surveys the observation for the Overview, on its own thread and with its own file handles.

#pragma once

#include "analysis/survey.h"
#include "engine/device.h"
#include "gui/state/worker.h"

namespace rfiscope::gui {

/// A small observation gets a quick survey at once, for the baselines' shares. The full survey,
/// with residuals and flaggers, runs only while it is wanted.
class SurveySource : public QObject {
  Q_OBJECT

 public:
  /// The maker must outlive this object.
  explicit SurveySource(const BackendMaker& maker);

  /// Null until there is something to show.
  const std::shared_ptr<const Survey>& survey() const { return survey_; }
  /// Null until a full survey has something to show.
  std::shared_ptr<const Survey> full_survey() const { return is_full_ ? survey_ : nullptr; }
  Worker& worker() { return worker_; }

  void start(const Observation& observation, std::shared_ptr<const Edits> edits,
             std::shared_ptr<FirstPassCache> first_passes);
  /// The last survey stays until the new one is complete.
  void set_edits(std::shared_ptr<const Edits> edits);
  /// Asks for the full survey, with the flaggers of this pipeline.
  void set_wanted(bool wanted, const Pipeline& pipeline);

 signals:
  void changed();
  /// Emitted only while the survey is wanted.
  void failed(const QString& sentence, int stage);

 private:
  void run();
  void take(int number, bool full, Survey survey);

  const BackendMaker& maker_;
  Input input_;
  std::int64_t samples_ = 0;
  std::shared_ptr<const Edits> edits_;
  std::shared_ptr<const Survey> survey_;
  std::shared_ptr<FirstPassCache> first_passes_;
  Pipeline flaggers_;
  bool is_full_ = false;
  bool wanted_ = false;
  bool stale_ = false;      ///< Whether there is no complete full survey of the present state.
  bool runs_full_ = false;  ///< Whether the last run that was started is a full one.
  int runs_ = 0;
  Worker worker_;
};

}  // namespace rfiscope::gui
