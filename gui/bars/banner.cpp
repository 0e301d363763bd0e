#include "gui/bars/banner.h"

#include <QHBoxLayout>
#include <QPainter>

#include "gui/theme.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {

Banner::Banner(const QString& name) : text_(make_paragraph(name)) {
  text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  button_->setObjectName(name + " button");
  connect(button_, &QPushButton::clicked, this, [this] {
    hide();
    std::exchange(step_, {})();
  });
  QToolButton* close = make_flat_button("dismiss " + name, "close", {}, "Dismiss");
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(12, 3, 4, 3);
  row->addWidget(text_, 1);
  row->addWidget(button_);
  row->addWidget(close);
  hide();
}

void Banner::report(QString summary, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) summary += "\n" + QString::fromStdString(warning);
  say(summary, warnings.empty() ? Kind::news : Kind::warning);
}

void Banner::say(const QString& text, Kind kind) {
  kind_ = kind;
  text_->setText(text);
  button_->hide();
  show();
  update();
}

void Banner::add_button(const QString& text, std::function<void()> step) {
  step_ = std::move(step);
  button_->setText(text);
  button_->show();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
  QColor colour = kind_ == Kind::error     ? error_colour(palette())
                  : kind_ == Kind::warning ? warning_colour(palette())
                                           : palette().color(QPalette::Highlight);
  QPainter painter(this);
  painter.fillRect(0, 0, 4, height(), colour);
  colour.setAlpha(36);
  painter.fillRect(rect(), colour);
}

}  // namespace rfiscope::gui
