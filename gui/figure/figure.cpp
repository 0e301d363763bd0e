#include "gui/figure/figure.h"

#include <QFontMetrics>

#include <algorithm>

namespace rfiscope::gui {
namespace {

constexpr int kSmallestPane = 8;

QRect in_device_pixels(QRect rect, double ratio) {
  const QPoint corner = rect.topLeft() * ratio;
  const QPoint beyond = (rect.bottomRight() + QPoint(1, 1)) * ratio;
  return {corner, beyond - QPoint(1, 1)};
}

}  // namespace

Point Spot::in(Shape shape) const {
  return {std::clamp(static_cast<int>(row * shape.rows), 0, shape.rows - 1),
          std::clamp(static_cast<int>(col * shape.cols), 0, shape.cols - 1)};
}

Figure::Figure(const Frame& frame, Look look)
    : frame_(frame), look_(std::move(look)), line_(QFontMetrics(look_.font).height()) {
  if (frame.panes.empty()) return;
  rows_reversed_ = frame.subject.waterfall->group.frequencies_hz.descends();
  frame.subject.page == Page::channels ? lay_out_channels() : lay_out_augmentations();
}

void Figure::lay_out_channels() {
  const auto count = static_cast<int>(frame_.panes.size());
  const int columns = count <= 4 ? 2 : 3;
  const QSize cell(look_.size.width() / columns,
                   (look_.size.height() - line_ / 2) / divide_up(count, columns));
  const int left = line_ * (look_.swapped ? 12 : 10) / 2;
  const QMargins margins(left, line_ * 7 / 4, line_ * 9 / 2, line_ * 11 / 4);
  for (int i = 0; i < count; ++i) {
    const QPoint corner(i % columns * cell.width(), i / columns * cell.height());
    const QRect pane = QRect(corner, cell).marginsRemoved(margins);
    panes_.emplace_back(pane.topLeft(), pane.size().expandedTo({kSmallestPane, kSmallestPane}));
  }
}

void Figure::lay_out_augmentations() {
  constexpr int kColumns = 4;
  const int rows = static_cast<int>(frame_.panes.size()) / kColumns;
  const QRect room = QRect({}, look_.size).marginsRemoved({2 * line_, 2 * line_, 4 * line_, 0});
  const int gap = line_;
  const int side =
      std::max(kSmallestPane, std::min(room.width() / kColumns, room.height() / rows) - gap);
  const QPoint corner = room.center() - QPoint(kColumns, rows) * (side + gap) / 2;
  for (int i = 0; i < rows * kColumns; ++i) {
    panes_.emplace_back(corner + QPoint(i % kColumns, i / kColumns) * (side + gap),
                        QSize(side, side));
  }
}

std::optional<int> Figure::pane_at(QPointF point) const {
  for (int i = 0; i < pane_count(); ++i) {
    if (QRectF(panes_[i]).contains(point)) return i;
  }
  return std::nullopt;
}

Spot Figure::spot_at(int pane, QPointF point) const {
  const QRectF rect = panes_[pane];
  Spot in_view{(rect.bottom() - point.y()) / rect.height(),
               (point.x() - rect.left()) / rect.width()};
  if (look_.swapped) std::swap(in_view.row, in_view.col);
  if (rows_reversed_) in_view.row = 1 - in_view.row;
  return {look_.viewport.rows.at(in_view.row), look_.viewport.cols.at(in_view.col)};
}

QPointF Figure::point_of(int pane, Spot spot) const {
  const QRectF rect = panes_[pane];
  double up = look_.viewport.rows.share_of(spot.row);
  double right = look_.viewport.cols.share_of(spot.col);
  if (rows_reversed_) up = 1 - up;
  if (look_.swapped) std::swap(up, right);
  return {rect.left() + right * rect.width(), rect.bottom() - up * rect.height()};
}

Shape Figure::pane_pixels(double pixel_ratio) const {
  if (panes_.empty()) return {kSmallestPane, kSmallestPane};
  const QSize size = panes_.front().size() * pixel_ratio;
  const Shape pixels{size.height(), size.width()};
  return look_.swapped ? pixels.transposed() : pixels;
}

TexelMap Figure::texel_map(int pane, double pixel_ratio) const {
  const Shape shape = frame_.panes[pane].picture.shape;
  const BlockGrid& grid = frame_.panes[pane].raster.grid;
  const auto texel_at = [&](QPointF point) {
    const Spot spot = spot_at(pane, point);
    return QPointF((spot.col * shape.cols - grid.corner.col) / grid.block.cols,
                   (spot.row * shape.rows - grid.corner.row) / grid.block.rows);
  };
  const QRectF rect = panes_[pane];
  const QRect pixels = in_device_pixels(panes_[pane], pixel_ratio);
  const QSize size = look_.swapped ? pixels.size().transposed() : pixels.size();
  const QPointF origin = texel_at(rect.bottomLeft());
  const QPointF reach = texel_at(rect.topRight()) - origin;
  return {pixels, look_.swapped, origin, {reach.x() / size.width(), reach.y() / size.height()}};
}

}  // namespace rfiscope::gui
