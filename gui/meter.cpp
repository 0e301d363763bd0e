#include "gui/meter.h"

#include <QHBoxLayout>
#include <QToolButton>

namespace rfiscope::gui {

Meter::Meter(const QString& name, const QString& activity) {
  bar_->setObjectName(name + " progress");
  bar_->setFormat(activity + " %p%");
  bar_->setFixedSize(fontMetrics().horizontalAdvance('0') * 18, fontMetrics().height() + 2);
  auto* cancel = new QToolButton;
  cancel->setObjectName("cancel " + name);
  cancel->setText("Cancel");
  cancel->setFixedHeight(bar_->height());
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(2);
  row->addWidget(bar_);
  row->addWidget(cancel);
  hide();

  delay_.setSingleShot(true);
  delay_.setInterval(400);
  connect(&delay_, &QTimer::timeout, this, &QWidget::show);
  connect(cancel, &QToolButton::clicked, this, &Meter::cancelled);
}

void Meter::start() {
  bar_->setValue(0);
  delay_.start();
}

void Meter::set_percent(int percent) {
  if (isVisible()) bar_->setValue(percent);
}

void Meter::stop() {
  delay_.stop();
  hide();
}

}  // namespace rfiscope::gui
