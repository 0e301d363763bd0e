// A slider with a text box for one number.

#pragma once

#include <QHBoxLayout>
#include <QLineEdit>
#include <QSlider>

#include "core/stage_type.h"

namespace rfiscope::gui {

/// The label and the box stand above the slider. The slider covers the parameter's usual range; the
/// box takes any value.
class NumberEditor : public QWidget {
  Q_OBJECT

 public:
  NumberEditor(const Parameter& parameter, const QString& name, const QString& label);

  /// `length` is the size of the image's axis, for sliders that span it.
  void display(double number, int length);
  /// Inserts a button to the left of the box.
  void add_button(QWidget& button);
  /// Returns the number that the slider would have if moved by `share` of its length.
  double nudged(double share) const;

 signals:
  /// The text has not yet been checked against the parameter.
  void entered(const QString& text);

 private:
  double quantum() const;
  double number_at(int position) const;
  int position_of(double number) const;

  const Parameter& parameter_;
  Range span_;
  QHBoxLayout* top_row_ = new QHBoxLayout;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  QLineEdit* box_ = new QLineEdit;
};

}  // namespace rfiscope::gui
