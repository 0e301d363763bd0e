// A toolbar whose buttons show only their icons when the window is too narrow for their text.

#pragma once

#include <QToolBar>

namespace rfiscope::gui {

class MainBar : public QToolBar {
  Q_OBJECT

 public:
  enum class Words : std::uint8_t { never, if_room, always };

  explicit MainBar(const QString& name);

  /// The button's objectName is the action's short text. An action with a menu opens it.
  void add(QAction& action, Words words = Words::if_room);
  /// Pushes what follows to the right end.
  void add_stretch();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QList<QAction*> optional_;  ///< The actions whose text is hidden in a narrow window.
  int width_with_words_ = 0;  ///< The width needed with that text; 0 while it is shown.
};

}  // namespace rfiscope::gui
