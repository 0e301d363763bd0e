#include "gui/figure/page_layout.h"

#include <algorithm>
#include <ranges>

namespace rfiscope::gui {
namespace {

constexpr QSize kSmallestPane(8, 8);

/// Returns how many panes go in each row. Shorter rows come first, and their panes are wider, so
/// that no place is empty.
std::vector<int> row_lengths(const Frame& frame) {
  const auto count = static_cast<int>(frame.panes.size());
  Shape shape = frame.panes.front().picture.shape;
  if (frame.subject.display.swapped) shape = shape.transposed();
  const int most_in_line = frame.subject.page == Page::inspect ? 4 : 3;
  int rows = count <= most_in_line ? 1 : count <= 8 ? 2 : 3;
  if (rows == 1 && shape.cols > 2 * shape.rows) rows = count;
  std::vector<int> lengths(rows);
  for (int row = 0; row < rows; ++row) lengths[row] = (count + row) / rows;
  return lengths;
}

bool share_colours(const Pane& a, const Pane& b) {
  return a.picture.quantity == b.picture.quantity && a.limits == b.limits;
}

class PagePlanner {
 public:
  PagePlanner(const Frame& frame, int line, PageLayout& layout)
      : frame_(frame), layout_(layout), line_(line), gap_(line / 2), ticks_(line + 3) {}

  void lay_out(QRect room) {
    const int count = static_cast<int>(frame_.panes.size());
    room.setRight(room.right() - gap_);
    if (frame_.filled) {
      lay_out_rows(room, *frame_.filled, {1});
    } else if (frame_.subject.page == Page::augmentations) {
      lay_out_views(room, count);
    } else if (frame_.subject.page == Page::patches) {
      lay_out_gallery(room, count - 1);
    } else {
      lay_out_rows(take_profiles(take_strip(room)), 0, row_lengths(frame_));
    }
  }

 private:
  /// Whether two panes have the same ticks along the screen's vertical or horizontal axis.
  bool share_axis(int first, int second, Qt::Orientation orientation) const {
    // A drag of the deform handles changes the result's axes, and must not move its pane.
    if (frame_.subject.shows_repeats && first < frame_.input_panes && second >= frame_.input_panes)
      return false;
    const Picture& a = frame_.panes[first].picture;
    const Picture& b = frame_.panes[second].picture;
    const bool of_rows = (orientation == Qt::Vertical) != frame_.subject.display.swapped;
    const auto names = [&](const Picture& picture) {
      return picture.axes.at(of_rows ? 0 : 1).names;
    };
    if (names(a) && names(b)) return *names(a) == *names(b);
    return a.axes.at(of_rows ? 0 : 1) == b.axes.at(of_rows ? 0 : 1) &&
           (of_rows ? a.shape.rows == b.shape.rows : a.shape.cols == b.shape.cols);
  }

  /// Places the plots that go below the panes, and returns the room that is left.
  QRect take_strip(QRect room) {
    int count =
        frame_.subject.display.histograms ? static_cast<int>(frame_.plane_statistics.size()) : 0;
    if (frame_.findings && frame_.findings->window->has_labels())
      count = frame_.findings->window->antennas.empty() ? 1 : 2;
    if (count == 0) return room;
    QRect& strip = layout_.strip = room;
    strip.setTop(room.bottom() - std::clamp(room.height() / 8, 6 * line_, 9 * line_));
    strip.setRight(room.right() + gap_);
    const int width = room.width() / count;
    for (int i = 0; i < count; ++i) {
      const QRect plot = QRect(i * width, strip.top(), width, strip.height())
                             .marginsRemoved({line_ * 9 / 4, layout_.header, 1, ticks_});
      layout_.plots.emplace_back(plot.topLeft(), plot.size().expandedTo(kSmallestPane));
    }
    room.setBottom(strip.top() - 1);
    return room;
  }

  /// Places the spectrum and the time profile, and returns the room that is left.
  QRect take_profiles(QRect room) {
    if (!frame_.profiles) return room;
    const QPoint corner(std::clamp(room.width() / 12, 6 * line_, 8 * line_),
                        std::clamp(room.height() / 10, 7 * line_ / 2, 5 * line_));
    layout_.top_band = {0, 0, room.width() + gap_, corner.y()};
    layout_.side_band = {0, corner.y(), corner.x(), room.height() - corner.y()};
    room.setTopLeft(corner);
    return room;
  }

  /// Places the panes from `first` on, in rows of these lengths.
  void lay_out_rows(QRect room, int first, const std::vector<int>& lengths) {
    std::vector<std::span<PanePlace>> rows;
    for (const int length : lengths) {
      const std::span<PanePlace> row = rows.emplace_back(&layout_.panes[first], length);
      for (int i = 0; i < length; ++i, ++first) {
        row[i].colour_bar =
            i + 1 == length || !share_colours(frame_.panes[first], frame_.panes[first + 1]);
        row[i].left_axis = i == 0 || !share_axis(first - 1, first, Qt::Vertical);
        row[i].bottom_title = i == 0 || !share_axis(first - 1, first, Qt::Horizontal);
      }
      spread_across(row, room);
    }

    int spare = room.height() - static_cast<int>(rows.size()) * layout_.header;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const bool shared =
          row + 1 < rows.size() &&
          std::ranges::equal(rows[row], rows[row + 1], [&](auto& above, auto& below) {
            return above.rect == below.rect &&
                   share_axis(index_of(above), index_of(below), Qt::Horizontal);
          });
      for (PanePlace& pane : rows[row]) pane.bottom_axis = !shared;
      spare -= shared ? 1 : ticks_;
    }
    const int height = std::max(kSmallestPane.height(), spare / static_cast<int>(rows.size()));
    for (int top = room.top(); const std::span<PanePlace> row : rows) {
      top += layout_.header;
      for (PanePlace& pane : row) pane.rect = {pane.rect.left(), top, pane.rect.width(), height};
      top += height + (row.front().bottom_axis ? ticks_ : 1);
    }
  }

  int index_of(const PanePlace& pane) const {
    return static_cast<int>(&pane - layout_.panes.data());
  }

  /// Sets the panes' left edges and widths.
  void spread_across(std::span<PanePlace> row, QRect room) const {
    const auto before = [&](const PanePlace& pane) {
      return pane.left_axis ? layout_.left_margin : gap_;
    };
    int spare = room.width();
    for (const PanePlace& pane : row) spare -= before(pane);
    const int width = std::max(kSmallestPane.width(), spare / static_cast<int>(row.size()));
    for (int left = room.left(); PanePlace & pane : row) {
      pane.rect = {left + before(pane), 0, width, 1};
      left = pane.rect.right() + 1;
    }
  }

  /// Places a grid of panes without axes, each under its header. Their sides stay within a
  /// ratio of 7 to 4, since exported images are mostly square.
  void lay_out_grid(QRect room, std::span<PanePlace> panes, QSize cells) const {
    const QSize margins(gap_, layout_.header);
    QSize size =
        QSize(room.width() / cells.width(), (room.height() - gap_) / cells.height()) - margins;
    size = size.boundedTo(size.transposed() * 7 / 4).expandedTo(kSmallestPane);
    const QSize cell = size + margins;
    const QPoint corner(room.center().x() - cells.width() * cell.width() / 2 + gap_,
                        room.top() + layout_.header);
    for (int i = 0; PanePlace & pane : panes) {
      pane.rect = {
          corner + QPoint(i % cells.width() * cell.width(), i / cells.width() * cell.height()),
          size};
      ++i;
    }
  }

  /// Each row has one title and one colour bar, and the views' names stand above the first.
  void lay_out_views(QRect room, int count) {
    lay_out_grid(room.adjusted(0, layout_.header + gap_, 0, 0), layout_.panes,
                 {kViews, count / kViews});
    for (int i = 0; i < count; ++i) {
      layout_.panes[i].title = i % kViews == 0;
      layout_.panes[i].colour_bar = i % kViews == kViews - 1;
    }
  }

  void lay_out_gallery(QRect room, int count) {
    const int width = count == 0 ? room.width() : std::max(room.width() * 2 / 5, 16 * line_);
    lay_out_rows({0, 0, width, room.height()}, 0, {1});
    if (count == 0) return;
    room.setLeft(width + gap_);
    // The last page is laid out as the full ones are.
    const int places =
        std::min(GalleryPage::kThumbnails, static_cast<int>(frame_.thumbnails->size()));
    const auto side_with = [&](int columns) {
      // Full rows are worth somewhat smaller images.
      return (places % columns == 0 ? 1.25 : 1) *
             std::min(room.width() / columns - gap_,
                      room.height() / divide_up(places, columns) - layout_.header);
    };
    const int columns = std::ranges::max(std::views::iota(1, places + 1), {}, side_with);
    const std::span<PanePlace> thumbnails = std::span(layout_.panes).subspan(1);
    lay_out_grid(room, thumbnails, {columns, divide_up(places, columns)});
    for (PanePlace& pane : thumbnails) pane.colour_bar = false;
  }

  const Frame& frame_;
  PageLayout& layout_;
  int line_;
  int gap_;
  int ticks_;  ///< The height of a row of tick labels.
};

/// The margin is wider for long labels: those of a narrow band, or times if the axes are swapped.
int left_margin_of(const Frame& frame, int line) {
  const Axis& hertz = frame.group().frequencies_hz;
  const bool narrow =
      hertz.size() > 0 && hertz.known() &&
      (hertz.size() == 1 || std::abs(hertz.back() - hertz.front()) < hertz.front() / 500);
  return line * (narrow || frame.subject.display.swapped ? 21 : 16) / 4;
}

}  // namespace

PageLayout::PageLayout(const Frame& frame, QRect room, int line)
    : panes(frame.panes.size()), header(line + 4) {
  if (panes.empty()) return;
  left_margin = left_margin_of(frame, line);
  PagePlanner(frame, line, *this).lay_out(room);
}

}  // namespace rfiscope::gui
