#include "gui/panels/number_editor.h"

#include <fmt/format.h>

#include <QHBoxLayout>
#include <QKeyEvent>

#include <cmath>

#include "gui/text.h"
#include "gui/widgets/controls.h"

namespace rfiscope::gui {
namespace {

constexpr int kLogarithmicSteps = 600;

}  // namespace

NumberEditor::NumberEditor(const Parameter& parameter, const QString& name, const QString& label)
    : parameter_(parameter) {
  slider_->setObjectName(name);
  box_->setObjectName(name);
  box_->setAlignment(Qt::AlignRight);
  box_->setFixedWidth(fontMetrics().horizontalAdvance("-0.00000") + 8);
  ignore_passing_wheel(*slider_);
  setAccessibleName(label);
  auto* title = new ElidedLabel({});
  title->setText(label);
  top_row_->setSpacing(2);
  top_row_->addWidget(title, 1);
  top_row_->addWidget(box_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(top_row_);
  column->addWidget(slider_);

  connect(slider_, &QSlider::valueChanged, this, [this](int position) {
    box_->setModified(false);
    emit entered(QString::number(number_at(position), 'g', 10));
  });
  on_typed(*box_, [this](const QString& text) { emit entered(text); });
}

void NumberEditor::add_button(QWidget& button) {
  top_row_->insertWidget(1, &button);
}

/// The step of a linear slider: a power of ten, so that its values are round.
double NumberEditor::quantum() const {
  const double step = std::pow(10.0, std::floor(std::log10(span_.width() / 200)));
  return parameter_.type == Parameter::Type::integer ? std::max(1.0, step) : step;
}

double NumberEditor::number_at(int position) const {
  if (parameter_.slider != Parameter::Slider::logarithmic) return position * quantum();
  const double number = span_.low * std::pow(span_.high / span_.low,
                                             static_cast<double>(position) / kLogarithmicSteps);
  const double step = parameter_.type == Parameter::Type::integer
                          ? 1
                          : std::pow(10.0, std::floor(std::log10(number)) - 2);
  return std::round(number / step) * step;
}

int NumberEditor::position_of(double number) const {
  number = std::clamp(number, span_.low, span_.high);
  if (parameter_.slider != Parameter::Slider::logarithmic) return qRound(number / quantum());
  return qRound(kLogarithmicSteps * std::log(number / span_.low) /
                std::log(span_.high / span_.low));
}

double NumberEditor::nudged(double share) const {
  const int by = qRound(share * (slider_->maximum() - slider_->minimum()));
  return number_at(std::clamp(slider_->value() + by, slider_->minimum(), slider_->maximum()));
}

void NumberEditor::display(double number, int length) {
  span_ = parameter_.usual.value_or(parameter_.range);
  if (parameter_.slider == Parameter::Slider::across_image) span_ = {-1.0 * length, 1.0 * length};
  if (parameter_.slider == Parameter::Slider::within_image)
    span_ = {0, std::max(1.0, length - 1.0)};

  const QSignalBlocker quiet(slider_);
  slider_->setRange(position_of(span_.low), position_of(span_.high));
  // Several positions may give the same integer; snapping back would trap the arrow keys there.
  if (number_at(slider_->value()) != number) slider_->setValue(position_of(number));
  display_text(*box_, qt(fmt::to_string(number)));
}

}  // namespace rfiscope::gui
