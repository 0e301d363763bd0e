#include "gui/state/advisor.h"

#include <QGuiApplication>

#include "stages/roles.h"

namespace rfiscope::gui {

Advisor::Advisor(const BackendMaker& maker) : maker_(maker) {
  pause_.setSingleShot(true);
  pause_.setInterval(500);
  // A warning that came or went in mid-drag would move the control under the mouse.
  connect(&pause_, &QTimer::timeout, this,
          [this] { QGuiApplication::mouseButtons() == Qt::NoButton ? run() : pause_.start(); });
}

void Advisor::consider(const FrameSubject& subject) {
  if (subject.waterfall == waterfall_ && subject.edits == edits_ && subject.pipeline == pipeline_)
    return;
  stop();
  waterfall_ = subject.waterfall;
  edits_ = subject.edits;
  pipeline_ = subject.pipeline;
  pause_.start();
}

void Advisor::stop() {
  waterfall_.reset();
  pause_.stop();
  if (worker_.busy()) worker_.cancel();
}

void Advisor::run() {
  worker_.submit([this, maker = maker_, waterfall = waterfall_, edits = edits_,
                  pipeline = pipeline_](const Progress& progress) -> Worker::Continuation {
    const std::unique_ptr<Backend> backend = maker();
    backend->set_batch_bytes(std::min<std::int64_t>(backend->batch_bytes(), 32 << 20));
    const PipelineBatch batch = waterfall->start(*backend, *edits, baseline_stages(pipeline) > 0);
    const Plan plan =
        plan_waterfall(pipeline, batch.layout(), batch.geometry.largest, batch.state.info);
    Advice advice;
    for (int stage = 0; stage < std::ssize(pipeline.stages); ++stage) {
      if (is_placeholder(pipeline, plan, stage)) advice.placeholders.push_back(stage);
    }
    IdleStages idle(waterfall->first_passes->prepare(pipeline, *backend, progress), plan);
    idle.examine(batch, progress);
    advice.idle = idle.warnings(" in this waterfall");
    return [=, this] {
      if (waterfall == waterfall_ && pipeline == pipeline_) emit advised(advice);
    };
  });
}

}  // namespace rfiscope::gui
