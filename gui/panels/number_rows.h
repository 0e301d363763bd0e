// The row of controls for one number, and a second row for its maximum if it is a random range.

#pragma once

#include <QGridLayout>
#include <QToolButton>

#include "gui/panels/number_editor.h"

namespace rfiscope::gui {

/// The maximum's control is named `name`.max, and the button that shows it `name`.range.
class NumberRows : public QObject {
  Q_OBJECT

 public:
  NumberRows(const Parameter& parameter, const QString& name, const QString& label,
             QGridLayout& grid);

  /// Hides the rows if there is no range. `length` is the size of the image's axis.
  void display(std::optional<Range> range, int length);

 signals:
  /// Carries a number or a range as text, not yet checked against the parameter.
  void entered(const QString& word);

 private:
  void enter(const QString& typed, bool high);
  void switch_range(bool on);

  Range range_;
  NumberEditor* low_;
  NumberEditor* high_ = nullptr;
  QToolButton* ranged_ = nullptr;
  bool editing_ = false;
};

}  // namespace rfiscope::gui
