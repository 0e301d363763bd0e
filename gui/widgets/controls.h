// Small controls that the bars and panels share.

#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QToolButton>

namespace rfiscope::gui {

/// One line of plain text, which ends in "…" where it lacks the room. It never widens its parent.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const QString& name, QPalette::ColorRole colour = QPalette::WindowText);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// Returns a label of plain text that wraps.
QLabel* make_paragraph(const QString& name, QPalette::ColorRole colour = QPalette::WindowText);

/// Returns a button without a frame. `icon` may be null, and `text` empty.
QToolButton* make_flat_button(const QString& name, const char* icon, const QString& text,
                              const QString& tip);

/// Returns such a button for an action, named by the action's short text.
QToolButton* make_action_button(QAction& action,
                                Qt::ToolButtonStyle style = Qt::ToolButtonTextBesideIcon);

/// Lets a panel scroll up and down, so that a tall one does not set the window's least height.
QScrollArea* make_scrolling(QWidget* content);

/// Returns a grey heading in small capitals.
QLabel* make_heading(const QString& text);

/// Lets the wheel scroll the panel past a control, unless the control has the focus.
void ignore_passing_wheel(QWidget& control);

int label_width(const QWidget& panel);

/// Puts the text in the box, unless the user is typing there.
void display_text(QLineEdit& box, const QString& text);

/// Calls `take` with what the user has typed, once they have finished.
void on_typed(QLineEdit& box, const std::function<void(const QString&)>& take);

}  // namespace rfiscope::gui
