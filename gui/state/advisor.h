// Finds stages that change nothing. That takes a run per stage, so it waits for the user to pause.

#pragma once

#include <QTimer>

#include "engine/device.h"
#include "gui/state/worker.h"
#include "preview/frame.h"

namespace rfiscope::gui {

struct Advice {
  std::vector<int> placeholders;
  std::vector<StageWarning> idle;
};

class Advisor : public QObject {
  Q_OBJECT

 public:
  /// Keeps a reference to `maker`, which changes when the GPU starts or fails.
  explicit Advisor(const BackendMaker& maker);

  void consider(const FrameSubject& subject);
  /// Abandons the search, for when the pipeline has changed and its frame has not come yet.
  void stop();
  bool busy() const { return pause_.isActive() || worker_.busy(); }
  Worker& worker() { return worker_; }

 signals:
  void advised(const Advice& advice);

 private:
  void run();

  const BackendMaker& maker_;
  std::shared_ptr<const Waterfall> waterfall_;
  std::shared_ptr<const Edits> edits_;
  Pipeline pipeline_;
  QTimer pause_;
  Worker worker_;
};

}  // namespace rfiscope::gui
