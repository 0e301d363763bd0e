#include "gui/status_bar.h"

#include <QProgressBar>
#include <QToolButton>

#include "gui/text.h"

namespace rfiscope::gui {

StatusBar::StatusBar(Workspace& workspace, const WaterfallView& view) {
  setSizeGripEnabled(false);
  setContentsMargins(6, 0, 6, 0);
  auto* readout = new QLabel;
  readout->setObjectName("readout");
  readout->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  addWidget(readout, 1);
  connect(&view, &WaterfallView::pointed, readout, &QLabel::setText);

  add_reading_progress(workspace);
  add_export_progress(workspace);

  const Backend& backend = workspace.backend();
  const QString machine = qt(backend.name() + " · " + backend.hardware());
  auto* engine = new QLabel(machine);
  engine->setObjectName("engine");
  engine->setToolTip(
      "The back end, how its results reach the screen, and the time to compute and draw");
  engine->setForegroundRole(QPalette::PlaceholderText);
  engine->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  engine->setFixedWidth(fontMetrics().horizontalAdvance(machine + " · interop · 0000.0 ms"));
  addPermanentWidget(engine);
  connect(&view, &WaterfallView::drawn, engine, [=](DisplayPath path, double frame_ms) {
    engine->setText(QString("%1 · %2 · %3 ms")
                        .arg(machine, path == DisplayPath::interop ? "interop" : "upload")
                        .arg(frame_ms, 0, 'f', 1));
  });
}

void StatusBar::add_reading_progress(Workspace& workspace) {
  auto* label = new QLabel;
  label->setObjectName("reading");
  addPermanentWidget(label);
  connect(&workspace, &Workspace::reading, label, [label](int percent) {
    label->setText(percent < 100 ? QString("Reading %1%").arg(percent) : "");
  });
}

void StatusBar::add_export_progress(Workspace& workspace) {
  auto* bar = new QProgressBar;
  bar->setObjectName("export progress");
  bar->setFormat("Exporting %p%");
  bar->setFixedSize(fontMetrics().horizontalAdvance('0') * 22, fontMetrics().height() + 2);
  auto* cancel = new QToolButton;
  cancel->setObjectName("cancel export");
  cancel->setText("Cancel");

  Worker& exporter = workspace.exporter();
  for (QWidget* widget : std::array<QWidget*, 2>{bar, cancel}) {
    addPermanentWidget(widget);
    widget->hide();
    connect(&exporter, &Worker::progressed, widget, &QWidget::show);
    connect(&exporter, &Worker::finished, widget, &QWidget::hide);
  }
  connect(&exporter, &Worker::progressed, bar, &QProgressBar::setValue);
  connect(cancel, &QToolButton::clicked, this, [this, &exporter] {
    exporter.cancel();
    emit export_cancelled();
  });
}

}  // namespace rfiscope::gui
