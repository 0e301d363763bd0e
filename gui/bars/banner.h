// A dismissible strip under the view that shows news, warnings and errors without blocking.

#pragma once

#include <QFrame>
#include <QLabel>
#include <QPushButton>

namespace rfiscope::gui {

class Banner : public QFrame {
  Q_OBJECT

 public:
  enum class Kind : std::uint8_t { news, warning, error };

  /// `name` is the objectName of its text.
  explicit Banner(const QString& name);

  void say(const QString& text, Kind kind);
  /// Appends a line to the message that is shown.
  void add(const QString& text, Kind kind) {
    say(isHidden() ? text : text_->text() + "\n" + text, kind);
  }
  void report(QString summary, const std::vector<std::string>& warnings);
  /// Offers the next step as a button, until the next message.
  void add_button(const QString& text, std::function<void()> step);
  /// Hides the banner if it still shows `text`.
  void retract(const QString& text) {
    if (text_->text() == text) hide();
  }

  void retract_news() {
    if (kind_ == Kind::news) hide();
  }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Kind kind_ = Kind::news;
  QLabel* text_;
  QPushButton* button_ = new QPushButton;
  std::function<void()> step_;
};

}  // namespace rfiscope::gui
