#include "gui/widgets/flat_style.h"

#include <QPainter>
#include <QStyleOption>

namespace rfiscope::gui {
namespace {

constexpr char16_t kThinSpace = 0x2009;

QColor faded(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

void paint_rounded(QPainter& painter, QRectF rect, const QColor& fill,
                   const QColor& edge = Qt::transparent, double radius = 4) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(edge);
  painter.setBrush(fill);
  painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
  painter.restore();
}

bool is_hovered(const QStyleOption& option) {
  return option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
}

bool has_key_focus(const QStyleOption& option) {
  return option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

bool has_icon_and_text(const QStyleOption& option) {
  const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(&option);
  return button != nullptr && button->toolButtonStyle == Qt::ToolButtonTextBesideIcon;
}

void paint_push_button(QPainter& painter, const QStyleOption& option) {
  const QPalette& palette = option.palette;
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
  const bool stands_out =
      has_key_focus(option) ||
      (button != nullptr && button->features.testFlag(QStyleOptionButton::DefaultButton));
  paint_rounded(
      painter, option.rect, palette.color(QPalette::Button),
      stands_out ? palette.color(QPalette::Highlight) : faded(palette.color(QPalette::Mid), 140));
  if (is_hovered(option))
    paint_rounded(painter, option.rect, faded(palette.color(QPalette::Text), 20));
}

void paint_tool_button(QPainter& painter, const QStyleOption& option) {
  const QPalette& palette = option.palette;
  if (option.state.testFlag(QStyle::State_On)) {
    paint_rounded(painter, option.rect, faded(palette.color(QPalette::Highlight), 80));
  } else if (!option.state.testFlag(QStyle::State_AutoRaise)) {
    paint_push_button(painter, option);
  } else if (is_hovered(option)) {
    paint_rounded(painter, option.rect, faded(palette.color(QPalette::Text), 28));
  }
}

void paint_check_box(QPainter& painter, const QStyleOption& option) {
  const QPalette& palette = option.palette;
  const QRectF box = option.rect;
  if (!option.state.testFlag(QStyle::State_On)) {
    paint_rounded(painter, box, palette.color(QPalette::Base),
                  palette.color(has_key_focus(option) ? QPalette::Highlight : QPalette::Mid), 3);
    return;
  }
  paint_rounded(painter, box,
                palette.color(option.state.testFlag(QStyle::State_Enabled) ? QPalette::Highlight
                                                                           : QPalette::Mid),
                has_key_focus(option) ? palette.color(QPalette::Text) : Qt::transparent, 3);
  const auto at = [&](double x, double y) {
    return box.topLeft() + QPointF(x * box.width(), y * box.height());
  };
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette.color(QPalette::HighlightedText), 1.6, Qt::SolidLine, Qt::RoundCap,
                      Qt::RoundJoin));
  painter.drawPolyline(QPolygonF({at(0.26, 0.52), at(0.44, 0.7), at(0.75, 0.32)}));
  painter.restore();
}

void paint_slider(QPainter& painter, const QStyleOption& option, QRectF handle) {
  const QPalette& palette = option.palette;
  const QPointF middle = handle.center();
  QRectF groove(option.rect.left(), middle.y() - 2, option.rect.width(), 4);
  paint_rounded(painter, groove, faded(palette.color(QPalette::Mid), 190), Qt::transparent, 2);
  groove.setRight(middle.x());
  paint_rounded(painter, groove, palette.color(QPalette::Highlight), Qt::transparent, 2);
  paint_rounded(painter, {middle - QPointF(6, 6), QSizeF(12, 12)},
                option.state.testFlag(QStyle::State_HasFocus) ? palette.color(QPalette::Highlight)
                                                              : QColor(0xf2f4f6),
                palette.color(QPalette::Highlight), 6);
}

}  // namespace

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
  // A slider goes where it is clicked.
  if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
  if (hint == SH_Menu_Scrollable) return 1;
  if (hint == SH_EtchDisabledText || hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
  return QProxyStyle::styleHint(hint, option, widget, data);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                           const QWidget* widget) const {
  switch (metric) {
    case PM_ToolBarIconSize:
    case PM_TabBarTabHSpace:
      return 18;
    case PM_ToolBarItemMargin:
    case PM_ToolBarFrameWidth:
      return 1;
    case PM_DockWidgetSeparatorExtent:
      return 3;
    case PM_ScrollBarExtent:
      return 11;
    default:
      return QProxyStyle::pixelMetric(metric, option, widget);
  }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option,
                                  const QSize& contents, const QWidget* widget) const {
  const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
  return type == CT_ToolButton && has_icon_and_text(*option) ? size + QSize(3, 0) : size;
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                              QPainter* painter, const QWidget* widget) const {
  const QPalette& palette = option->palette;
  switch (element) {
    case PE_PanelButtonCommand:
      paint_push_button(*painter, *option);
      break;
    case PE_PanelButtonTool:
      paint_tool_button(*painter, *option);
      break;
    case PE_IndicatorCheckBox:
      paint_check_box(*painter, *option);
      break;
    case PE_FrameLineEdit:
      paint_rounded(*painter, option->rect, Qt::transparent,
                    option->state.testFlag(State_HasFocus)
                        ? palette.color(QPalette::Highlight)
                        : faded(palette.color(QPalette::Mid), 140),
                    3);
      break;
    case PE_IndicatorToolBarSeparator:
      painter->fillRect(option->rect.center().x(), option->rect.top() + 5, 1,
                        option->rect.height() - 10, palette.color(QPalette::Mid));
      break;
    case PE_FrameTabBarBase:
    case PE_FrameStatusBarItem:
    case PE_IndicatorDockWidgetResizeHandle:
      break;
    default:
      QProxyStyle::drawPrimitive(element, option, painter, widget);
  }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
  const QRect rect = option->rect;
  const QColor rule = faded(option->palette.color(QPalette::Mid), 110);
  if (element == CE_TabBarTabShape) {
    const bool chosen = option->state.testFlag(State_Selected);
    if (chosen || is_hovered(*option))
      painter->fillRect(rect.left() + 4, rect.bottom() - 1, rect.width() - 8, 2,
                        chosen ? option->palette.color(QPalette::Highlight) : rule);
  } else if (element == CE_ToolButtonLabel && has_icon_and_text(*option)) {
    QStyleOptionToolButton spaced = *qstyleoption_cast<const QStyleOptionToolButton*>(option);
    spaced.rect.translate(2, 0);
    spaced.text.prepend(QChar(kThinSpace));
    QProxyStyle::drawControl(element, &spaced, painter, widget);
  } else if (element == CE_ToolBar || element == CE_HeaderSection) {
    painter->fillRect(rect, option->palette.color(QPalette::Window));
    painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, rule);
  } else {
    QProxyStyle::drawControl(element, option, painter, widget);
  }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
  if (control == CC_Slider) {
    paint_slider(*painter, *option, subControlRect(CC_Slider, option, SC_SliderHandle, widget));
  } else {
    QProxyStyle::drawComplexControl(control, option, painter, widget);
  }
}

}  // namespace rfiscope::gui
