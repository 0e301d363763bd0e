#include "gui/bars/status_bar.h"

#include <QLabel>

#include "gui/bars/meter.h"
#include "gui/text.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {

StatusBar::StatusBar(Workspace& workspace, BackgroundJobs& jobs, NetworkJobs& networks,
                     const WaterfallView& view) {
  setSizeGripEnabled(false);
  setContentsMargins(6, 0, 6, 0);
  auto* readout = new ElidedLabel("readout");
  addWidget(readout, 1);
  connect(&view, &WaterfallView::pointed, readout, &QLabel::setText);

  auto* reading = new Meter("reading", "Reading");
  addPermanentWidget(reading);
  connect(&workspace, &Workspace::reading, reading, [reading](int percent) {
    if (!reading->running()) reading->start();
    percent < 100 ? reading->set_percent(percent) : reading->stop();
  });
  connect(reading, &Meter::cancelled, &workspace, &Workspace::cancel_reading);
  add_meter(workspace.painter(), "frame", "Computing",
            "Cancelled; the picture is out of date until the next change.");
  add_meter(workspace.surveys().worker(), "survey", "Surveying",
            "Cancelled; the survey starts again when the Overview is next opened.");
  add_meter(jobs.fitter(), "fit", "Fitting", "Cancelled; the pipeline is as it was.");
  add_meter(networks.trainer(), "train", "Training", kTrainingCancelled);
  add_meter(networks.loader(), "model", "Loading the model", kTrainingCancelled);
  add_meter(networks.ranker(), "rank", "Scoring", "Cancelled; the list is as it was.");
  add_meter(jobs.exporter(), "export", "Exporting",
            "Cancelled, and nothing was written. A dataset that is exported to the same name again "
            "can go on from what is done.");

  auto* engine = new QLabel;
  engine->setObjectName("engine");
  engine->setToolTip(
      "The back end, how its results reach the screen, and the time to compute and draw");
  engine->setForegroundRole(QPalette::PlaceholderText);
  engine->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  const auto machine = [&workspace] {
    return qt(workspace.backend().name() + " · " + workspace.backend().hardware());
  };
  const auto name_machine = [=, this] {
    engine->setText(machine());
    engine->setFixedWidth(fontMetrics().horizontalAdvance(machine() + " · painted · 0000.0 ms"));
  };
  name_machine();
  connect(&workspace, &Workspace::backend_settled, engine, name_machine);
  addPermanentWidget(engine);
  connect(&view, &WaterfallView::drawn, engine, [=](DisplayPath path, double frame_ms) {
    engine->setText(QString("%1 · %2 · %3 ms")
                        .arg(machine(), kDisplayPaths.at(static_cast<int>(path)))
                        .arg(frame_ms, 0, 'f', 1));
  });
}

void StatusBar::add_meter(Worker& worker, const QString& name, const QString& activity,
                          const QString& afterwards) {
  auto* meter = new Meter(name, activity);
  addPermanentWidget(meter);
  connect(&worker, &Worker::submitted, meter, &Meter::start);
  connect(&worker, &Worker::progressed, meter, &Meter::set_percent);
  connect(&worker, &Worker::finished, meter, &Meter::stop);
  connect(meter, &Meter::cancelled, this, [this, &worker, afterwards] {
    worker.cancel();
    emit cancelled(afterwards);
  });
}

}  // namespace rfiscope::gui
