#include "gui/figure/figure.h"

#include <QFontMetrics>

#include <algorithm>
#include <ranges>

namespace rfiscope::gui {
namespace {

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
    : frame_(frame),
      look_(std::move(look)),
      line_(QFontMetrics(look_.font).height()),
      layout_(frame, {{}, look_.size - QSize(0, look_.caption.isEmpty() ? 0 : line_)}, line_),
      rows_reversed_(!frame.panes.empty() && !frame.subject.dataset &&
                     frame.group().frequencies_hz.descends()) {}

std::pair<Frame, Figure::Look> Figure::for_print(Frame frame, Look look) {
  const FrameSubject& subject = frame.subject;
  std::string caption =
      subject.dataset ? subject.dataset->path().string() : base_name(subject.waterfall->file);
  if (!subject.dataset && !frame.findings)
    caption += ", " + subject.waterfall->title(subject.waterfall->pol);
  if (subject.until) caption += ", after " + subject.pipeline.stages[*subject.until].name;
  look.caption = QString::fromStdString(caption);
  if (frame.profiles) {
    Profiles means = *frame.profiles;
    means.spectrum.at_cursor = means.time.at_cursor = {};
    frame.profiles = std::make_shared<Profiles>(std::move(means));
  }
  return {std::move(frame), std::move(look)};
}

std::vector<int> Figure::shown_panes() const {
  if (frame_.filled) return {*frame_.filled};
  const auto all = std::views::iota(0, pane_count());
  return {all.begin(), all.end()};
}

bool Figure::is_waterfall(int pane) const {
  return !picture(pane).axes[0].bare && !picture(pane).axes[0].names;
}

QRect Figure::fill_button(int pane) const {
  const PanePlace& place = layout_.panes[pane];
  const bool in_grid = picture(pane).axes[0].bare && !place.left_axis;
  if (!look_.caption.isEmpty() || in_grid || place.rect.isEmpty()) return {};
  return {place.rect.topRight() - QPoint(layout_.header - 1, layout_.header),
          QSize(layout_.header, layout_.header)};
}

Range Figure::limits(int pane) const {
  const Range own = frame_.panes[pane].limits;
  const auto contrast = look_.contrasts.find(picture(pane).quantity);
  if (contrast == look_.contrasts.end()) return own;
  return {own.at(contrast->second.low), own.at(contrast->second.high)};
}

void Figure::set_raster_sizes(FrameRequest& request, double pixel_ratio, int longest_side) const {
  if (frame_.panes.empty()) return;
  const int most = most_pixels_for(longest_side);
  const auto pixels_of = [&](int index) {
    const QSize size = (pane(index).size() * pixel_ratio).boundedTo({most, most});
    const Shape pixels{size.height(), size.width()};
    return display().swapped ? pixels.transposed() : pixels;
  };
  request.pixels = pixels_of(frame_.filled.value_or(0));
  if (!frame_.filled && !picture(pane_count() - 1).zooms)
    request.thumbnail_pixels = pixels_of(pane_count() - 1);
}

std::optional<int> Figure::pane_at(QPointF point) const {
  for (int i = 0; i < pane_count(); ++i) {
    if (QRectF(pane(i)).contains(point)) return i;
  }
  return std::nullopt;
}

Spot Figure::spot_at(int pane, QPointF point) const {
  const QRectF rect = layout_.panes[pane].rect;
  Spot in_view{(rect.bottom() - point.y()) / rect.height(),
               (point.x() - rect.left()) / rect.width()};
  if (display().swapped) std::swap(in_view.row, in_view.col);
  if (rows_reversed(pane)) in_view.row = 1 - in_view.row;
  return {viewport(pane).rows.at(in_view.row), viewport(pane).cols.at(in_view.col)};
}

QPointF Figure::point_of(int pane, Spot spot) const {
  const QRectF rect = layout_.panes[pane].rect;
  double up = viewport(pane).rows.share_of(spot.row);
  double right = viewport(pane).cols.share_of(spot.col);
  if (rows_reversed(pane)) up = 1 - up;
  if (display().swapped) std::swap(up, right);
  return {rect.left() + right * rect.width(), rect.bottom() - up * rect.height()};
}

QRect Figure::rect_of(int pane, const Viewport& part) const {
  const QRectF rect(point_of(pane, {part.rows.low, part.cols.low}),
                    point_of(pane, {part.rows.high, part.cols.high}));
  return (rect.normalized() & QRectF(this->pane(pane))).toRect();
}

TexelMap Figure::texel_map(int pane, double pixel_ratio) const {
  return texel_map(pane, pixel_ratio, frame_.panes[pane], {});
}

TexelMap Figure::texel_map(int pane, double pixel_ratio, const Pane& content,
                           const Viewport& part) const {
  const Shape shape = content.picture.shape;
  const BlockGrid& grid = content.raster.grid;
  const auto texel_at = [&](QPointF point) {
    const Spot spot = spot_at(pane, point);
    return QPointF((part.cols.share_of(spot.col) * shape.cols - grid.corner.col) / grid.block.cols,
                   (part.rows.share_of(spot.row) * shape.rows - grid.corner.row) / grid.block.rows);
  };
  const QRect rect = part == Viewport() ? this->pane(pane) : rect_of(pane, part);
  const QRect pixels = in_device_pixels(rect, pixel_ratio);
  const QSize size = display().swapped ? pixels.size().transposed() : pixels.size();
  const QPointF origin = texel_at(QRectF(rect).bottomLeft());
  const QPointF reach = texel_at(QRectF(rect).topRight()) - origin;
  return {pixels, display().swapped, origin, {reach.x() / size.width(), reach.y() / size.height()}};
}

}  // namespace rfiscope::gui
