// The list from which a stage or a step is added. It is grouped by topic, and narrows as one types.

#pragma once

#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

#include <span>

#include "core/stage_type.h"

namespace rfiscope::gui {

/// A popup, which deletes itself when it closes.
class StagePicker : public QFrame {
  Q_OBJECT

 public:
  /// Opens under `button`. The kinds must outlive it.
  StagePicker(std::span<const StageType* const> kinds, QWidget& button);

 signals:
  void picked(const StageType& kind);

 protected:
  /// Lets the arrow keys move through the list while the search box has the focus.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void list_matches();
  const StageType* kind_of(const QListWidgetItem* item) const;
  void pick(const QListWidgetItem* item);

  std::span<const StageType* const> kinds_;
  QLineEdit* search_ = new QLineEdit;
  QListWidget* list_ = new QListWidget;
  QLabel* help_;
};

}  // namespace rfiscope::gui
