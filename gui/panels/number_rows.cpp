#include "gui/panels/number_rows.h"

#include <fmt/format.h>

#include <QScopedValueRollback>

#include "config/values.h"
#include "core/text.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

QString word_of(double low, double high) {
  return qt(fmt::format("{}{}{}", low, kRangeDots, high));
}

/// Rounds away the stray digits of a binary fraction.
double tidy(double number) {
  return QString::number(number, 'g', 10).toDouble();
}

}  // namespace

NumberRows::NumberRows(const Parameter& parameter, const QString& name, const QString& label,
                       QGridLayout& grid)
    : QObject(&grid), low_(new NumberEditor(parameter, name, label)) {
  const int row = grid.rowCount();
  grid.addWidget(low_, row, 0, 1, 2);
  connect(low_, &NumberEditor::entered, this, [this](const QString& text) { enter(text, false); });
  if (!parameter.drawable) return;

  ranged_ = new QToolButton;
  ranged_->setObjectName(name + ".range");
  ranged_->setText("±");
  ranged_->setToolTip("Draw it from a range, anew for each copy");
  ranged_->setCheckable(true);
  ranged_->setAutoRaise(true);
  low_->add_button(*ranged_);
  connect(ranged_, &QToolButton::clicked, this, &NumberRows::switch_range);

  high_ = new NumberEditor(parameter, name + ".max", label + ", up to");
  grid.addWidget(high_, row + 1, 0, 1, 2);
  connect(high_, &NumberEditor::entered, this, [this](const QString& text) { enter(text, true); });
}

/// Moving one end of a range past the other moves both.
void NumberRows::enter(const QString& typed, bool high) {
  const QScopedValueRollback guard(editing_, true);
  const std::optional<double> number = parse_number(typed.toStdString());
  if (!number || ranged_ == nullptr || !ranged_->isChecked()) {
    emit entered(typed);
  } else {
    emit entered(high ? word_of(std::min(*number, range_.low), *number)
                      : word_of(*number, std::max(*number, range_.high)));
  }
}

void NumberRows::switch_range(bool on) {
  constexpr double kReach = 0.04;
  const QScopedValueRollback guard(editing_, true);
  const double middle = tidy(range_.at(0.5));
  emit entered(on ? word_of(tidy(low_->nudged(-kReach)), tidy(low_->nudged(kReach)))
                  : word_of(middle, middle));
}

void NumberRows::display(std::optional<Range> range, int length) {
  low_->setVisible(range.has_value());
  if (range) low_->display(range->low, length);
  const Range before = std::exchange(range_, range.value_or(Range{}));
  if (ranged_ == nullptr) return;

  // A range stays a range when its ends meet, or the slider being dragged would vanish.
  if (range_.width() > 0 || (!editing_ && range_ != before))
    ranged_->setChecked(range_.width() > 0);
  high_->setVisible(range && ranged_->isChecked());
  high_->display(range_.high, length);
}

}  // namespace rfiscope::gui
