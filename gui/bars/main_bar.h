// The main toolbar, which drops most of its words when the window is too narrow for them.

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
  QList<QAction*> optional_;  ///< Those whose words may be dropped.
  int width_with_words_ = 0;  ///< Set while they are.
};

}  // namespace rfiscope::gui
