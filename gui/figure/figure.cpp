#include "gui/figure/figure.h"

#include <QFontMetrics>

#include <algorithm>
#include <ranges>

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
  rows_reversed_ = !frame.subject.dataset && frame.group().frequencies_hz.descends();
  const QRect room({}, look_.size - QSize(0, look_.caption.isEmpty() ? line_ / 4 : line_));
  const auto count = static_cast<int>(frame.panes.size());
  if (frame.subject.page == Page::augmentations) {
    lay_out_squares(room.marginsRemoved({2 * line_, line_, 4 * line_, 0}), count, 4,
                    {line_, line_});
  } else if (frame.subject.page == Page::patches) {
    lay_out_gallery(room);
  } else if (count == 5 && frame.input_panes == 2) {
    // The input and its residual share the upper half, and the result's three planes the lower.
    const QRect both = take_plots(room);
    lay_out_panes(both.adjusted(0, 0, 0, -both.height() / 2), 2, 2);
    lay_out_panes(both.adjusted(0, both.height() - both.height() / 2, 0, 0), 3, 3);
  } else {
    lay_out_panes(take_plots(room), count, count <= 4 ? 2 : 3);
  }
}

std::pair<Frame, Figure::Look> Figure::for_print(Frame frame, Look look) {
  const FrameSubject& subject = frame.subject;
  std::string caption =
      subject.dataset ? subject.dataset->path().string() : base_name(subject.waterfall->file);
  if (!subject.dataset && !frame.findings) caption += ", " + subject.waterfall->name();
  if (subject.until) caption += ", after " + subject.pipeline.stages[*subject.until].name;
  look.caption = QString::fromStdString(caption);
  if (frame.profiles) {
    Profiles means = *frame.profiles;
    means.spectrum.at_cursor = means.time.at_cursor = {};
    frame.profiles = std::make_shared<Profiles>(std::move(means));
  }
  return {std::move(frame), std::move(look)};
}

/// Reserves space for the plots, and returns what is left for the panes.
QRect Figure::take_plots(QRect room) {
  int count = display().histograms ? static_cast<int>(frame_.plane_statistics.size()) : 0;
  if (frame_.findings) count = frame_.findings->window->antennas.empty() ? 1 : 2;
  if (count > 0) {
    strip_ = room;
    strip_.setTop(room.bottom() - std::clamp(room.height() / 5, 7 * line_, 11 * line_));
    room.setBottom(strip_.top() - 1);
  }
  for (int i = 0; i < count; ++i) {
    const int width = strip_.width() / count;
    const QRect plot =
        QRect(i * width, strip_.top(), width, strip_.height())
            .marginsRemoved({line_ * 9 / 4, line_ * 3 / 2, line_ * 3 / 4, line_ * 9 / 4});
    plots_.emplace_back(plot.topLeft(), plot.size().expandedTo({kSmallestPane, kSmallestPane}));
  }
  if (!frame_.profiles) return room;
  const QPoint corner(std::clamp(room.width() / 10, 5 * line_, 8 * line_),
                      std::clamp(room.height() / 8, 7 * line_ / 2, 6 * line_));
  top_band_ = {0, 0, room.width(), corner.y()};
  side_band_ = {0, corner.y(), corner.x(), room.height() - corner.y()};
  room.setTopLeft(corner);
  return room;
}

void Figure::lay_out_panes(QRect room, int count, int columns) {
  const QSize cell(room.width() / columns, room.height() / divide_up(count, columns));
  // A single channel or a narrow band has long frequency labels, and needs a wider margin.
  const Axis& hertz = frame_.group().frequencies_hz;
  const bool long_labels =
      hertz.size() > 0 && hertz.known() &&
      (hertz.size() == 1 || std::abs(hertz.back() - hertz.front()) < hertz.front() / 500);
  const int left = line_ * (long_labels ? 13 : display().swapped ? 11 : 9) / 2;
  const QMargins margins(left, line_ * 3 / 2, line_ * 17 / 4, line_ * 5 / 2);
  for (int i = 0; i < count; ++i) {
    const QPoint corner(i % columns * cell.width(), i / columns * cell.height());
    const QRect pane = QRect(room.topLeft() + corner, cell).marginsRemoved(margins);
    panes_.emplace_back(pane.topLeft(), pane.size().expandedTo({kSmallestPane, kSmallestPane}));
  }
}

/// Leaves `gap.height()` above each square for its heading.
void Figure::lay_out_squares(QRect room, int count, int columns, QSize gap) {
  const int rows = divide_up(count, columns);
  const int side = std::max(kSmallestPane, std::min(room.width() / columns - gap.width(),
                                                    room.height() / rows - gap.height()));
  const QSize cell = QSize(side, side) + gap;
  const QPoint corner = room.center() - QPoint(columns * cell.width(), rows * cell.height()) / 2;
  for (int i = 0; i < count; ++i) {
    panes_.emplace_back(
        corner + QPoint(i % columns * cell.width(), i / columns * cell.height() + gap.height()),
        QSize(side, side));
  }
}

void Figure::lay_out_gallery(QRect room) {
  const int width = std::max(room.width() * 2 / 5, 16 * line_);
  lay_out_panes({0, 0, width, room.height()}, 1, 1);
  const int count = static_cast<int>(frame_.panes.size()) - 1;
  if (count == 0) return;
  room.setLeft(width);
  // The last page is laid out as the full ones are.
  const int places =
      std::min(GalleryPage::kThumbnails, static_cast<int>(frame_.thumbnails->size()));
  const QSize gap(line_ / 2, line_ * 3 / 2);
  const auto side_with = [&](int columns) {
    return std::min(room.width() / columns - gap.width(),
                    room.height() / divide_up(places, columns) - gap.height());
  };
  lay_out_squares(room, places, std::ranges::max(std::views::iota(1, places + 1), {}, side_with),
                  gap);
  panes_.resize(count + 1);
}

bool Figure::has_axes(int pane) const {
  return frame_.subject.page != Page::augmentations && picture(pane).zooms;
}

Range Figure::limits(int pane) const {
  const Range own = frame_.panes[pane].limits;
  const auto contrast = look_.contrasts.find(picture(pane).quantity);
  if (contrast == look_.contrasts.end()) return own;
  return {own.at(contrast->second.low), own.at(contrast->second.high)};
}

void Figure::set_raster_sizes(FrameRequest& request, double pixel_ratio) const {
  if (panes_.empty()) return;
  request.pixels = pane_pixels(pixel_ratio);
  if (!picture(pane_count() - 1).zooms)
    request.thumbnail_pixels = pane_pixels(pixel_ratio, pane_count() - 1);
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
  if (display().swapped) std::swap(in_view.row, in_view.col);
  if (rows_reversed_) in_view.row = 1 - in_view.row;
  return {viewport(pane).rows.at(in_view.row), viewport(pane).cols.at(in_view.col)};
}

QPointF Figure::point_of(int pane, Spot spot) const {
  const QRectF rect = panes_[pane];
  double up = viewport(pane).rows.share_of(spot.row);
  double right = viewport(pane).cols.share_of(spot.col);
  if (rows_reversed_) up = 1 - up;
  if (display().swapped) std::swap(up, right);
  return {rect.left() + right * rect.width(), rect.bottom() - up * rect.height()};
}

Shape Figure::pane_pixels(double pixel_ratio, int pane) const {
  const QSize size = panes_[pane].size() * pixel_ratio;
  const Shape pixels{size.height(), size.width()};
  return display().swapped ? pixels.transposed() : pixels;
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
  const QSize size = display().swapped ? pixels.size().transposed() : pixels.size();
  const QPointF origin = texel_at(rect.bottomLeft());
  const QPointF reach = texel_at(rect.topRight()) - origin;
  return {pixels, display().swapped, origin, {reach.x() / size.width(), reach.y() / size.height()}};
}

}  // namespace rfiscope::gui
