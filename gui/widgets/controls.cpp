#include "gui/widgets/controls.h"

#include <QAction>
#include <QEvent>
#include <QPainter>

#include "gui/widgets/icons.h"

namespace rfiscope::gui {
namespace {

class WheelGuard final : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* control, QEvent* event) override {
    if (event->type() != QEvent::Wheel || qobject_cast<QWidget*>(control)->hasFocus()) return false;
    event->ignore();
    return true;
  }
};

}  // namespace

ElidedLabel::ElidedLabel(const QString& name, QPalette::ColorRole colour) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setForegroundRole(colour);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  // A letter or two before the dots would only be clutter.
  if (width() < std::min(3 * fontMetrics().height(), fontMetrics().horizontalAdvance(text())))
    return;
  QPainter(this).drawText(contentsRect(), static_cast<int>(alignment() | Qt::TextSingleLine),
                          fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

QLabel* make_paragraph(const QString& name, QPalette::ColorRole colour) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setForegroundRole(colour);
  label->setWordWrap(true);
  return label;
}

QToolButton* make_flat_button(const QString& name, const char* icon, const QString& text,
                              const QString& tip) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setToolTip(tip);
  button->setAccessibleName(text.isEmpty() ? tip : text);
  button->setAutoRaise(true);
  if (icon == nullptr) return button;
  button->setIcon(icon_named(icon));
  button->setToolButtonStyle(text.isEmpty() ? Qt::ToolButtonIconOnly
                                            : Qt::ToolButtonTextBesideIcon);
  return button;
}

QToolButton* make_action_button(QAction& action, Qt::ToolButtonStyle style) {
  QToolButton* button = make_flat_button(action.iconText(), nullptr, {}, {});
  button->setDefaultAction(&action);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setToolButtonStyle(style);
  return button;
}

QScrollArea* make_scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

QLabel* make_heading(const QString& text) {
  auto* label = new QLabel(text.toUpper());
  QFont font = label->font();
  font.setPointSizeF(0.85 * font.pointSizeF());
  font.setLetterSpacing(QFont::PercentageSpacing, 108);
  label->setFont(font);
  label->setForegroundRole(QPalette::PlaceholderText);
  label->setContentsMargins(2, 5, 0, 1);
  return label;
}

void ignore_passing_wheel(QWidget& control) {
  control.setFocusPolicy(Qt::StrongFocus);
  control.installEventFilter(new WheelGuard(&control));
}

int label_width(const QWidget& panel) {
  return panel.fontMetrics().horizontalAdvance("All polarisations  ");
}

void display_text(QLineEdit& box, const QString& text) {
  if (box.isModified() || box.text() == text) return;
  box.setText(text);
  box.setCursorPosition(0);
}

void on_typed(QLineEdit& box, const std::function<void(const QString&)>& take) {
  QObject::connect(&box, &QLineEdit::editingFinished, &box, [&box, take] {
    if (!box.isModified()) return;
    box.setModified(false);
    take(box.text().trimmed());
  });
}

}  // namespace rfiscope::gui
