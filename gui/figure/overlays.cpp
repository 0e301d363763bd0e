#include "gui/figure/overlays.h"

#include <algorithm>
#include <set>

#include "gui/figure/annotator.h"
#include "gui/figure/picture_scale.h"
#include "gui/text.h"

namespace rfiscope::gui {
namespace {

constexpr QColor kShade(0, 0, 0, 150);
constexpr double kClosestLines = 4;

class Overlayer {
 public:
  Overlayer(const Annotator& annotator, const Figure& figure, int pane)
      : annotator_(annotator),
        painter_(annotator.painter()),
        figure_(figure),
        frame_(figure.frame()),
        pane_(pane) {}

  void breaks() {
    for (double last = -INFINITY; const auto [time, new_scan] : frame_.breaks) {
      const std::optional<double> share =
          share_at_reading(figure_.picture(pane_), kColAxis, time - 0.5);
      if (!share) return;
      const QLineF line = across(kColAxis, *share);
      if (rule(line, new_scan ? Qt::DashLine : Qt::DotLine, last))
        tag(line, new_scan ? "scan" : "gap");
    }
  }

  void windows() {
    const double rows = figure_.picture(pane_).shape.rows;
    for (double last = -INFINITY; const auto& [spw, own] : frame_.joined->windows) {
      const QLineF edge = across(kRowAxis, own.first / rows);
      if (own.first > 0) rule(edge, Qt::DashLine, last);
      const QLineF far_edge = across(kRowAxis, own.end() / rows);
      const QRectF area =
          QRectF(edge.p1(), far_edge.p2()).normalized() & QRectF(figure_.pane(pane_));
      const QPointF corner = figure_.display().swapped ? area.topLeft() : area.topRight();
      if (!area.isEmpty()) tag({corner, corner}, QString("window %1").arg(spw));
    }
  }

  void bands() {
    const Axis& hertz = frame_.group().frequencies_hz;
    if (!frame_.joined) {
      bands_in(hertz, 0);
      return;
    }
    for (const auto& [spw, rows] : frame_.joined->windows) bands_in(hertz.slice(rows), rows.first);
  }

  /// `hertz` are the frequencies of the channels from `first` on.
  void bands_in(const Axis& hertz, int first) {
    // Narrow bands are named first, or a wide neighbour's name would seem to be theirs.
    Transmitters all = *frame_.subject.transmitters;
    std::ranges::stable_sort(all, {},
                             [](const Transmitter& each) { return each.frequencies_hz.width(); });
    for (const Transmitter& transmitter : all) {
      const Span channels = transmitter.channels_in(hertz);
      const auto edge = [&](int channel) {
        return share_at_reading(figure_.picture(pane_), kRowAxis, first + channel - 0.5);
      };
      if (channels.count == 0 || !edge(0)) continue;
      const std::array edges{across(kRowAxis, *edge(channels.first)),
                             across(kRowAxis, *edge(channels.end()))};
      const QRectF band =
          QRectF(edges[0].p1(), edges[1].p2()).normalized() & QRectF(figure_.pane(pane_));
      if (band.isEmpty()) continue;
      painter_.fillRect(band, QColor(255, 255, 255, 26));
      painter_.setPen(QPen(QColor(255, 255, 255, 90), 0));
      painter_.drawLines(edges.data(), 2);
      const QPointF corner =
          figure_.display().swapped
              ? band.topLeft()
              : QPointF(band.left(), band.center().y() - annotator_.line() / 2.0);
      tag({corner, corner}, qt(transmitter.name));
    }
  }

  void grid() {
    std::array<std::set<int>, 2> edges;
    const auto add = [&](const Footprint& place) {
      edges[0].insert({place.corner.row, place.corner.row + place.shape.rows});
      edges[1].insert({place.corner.col, place.corner.col + place.shape.cols});
    };
    if (frame_.thumbnails) std::ranges::for_each(*frame_.thumbnails, add, &Thumbnail::place);
    if (!frame_.thumbnails) std::ranges::for_each(frame_.patches, add);
    for (const int axis : {kRowAxis, kColAxis}) {
      const double length = axis == kRowAxis ? frame_.canvas.rows : frame_.canvas.cols;
      for (double last = -INFINITY; const int edge : edges.at(axis - kRowAxis))
        rule(across(axis, edge / length), Qt::DashDotLine, last);
    }
  }

  /// Marks a channel with an arrow at each end, so that the channel itself stays visible.
  void mark(int channel) const {
    const std::optional<double> share = share_at_reading(figure_.picture(pane_), kRowAxis, channel);
    if (!share) return;
    const QLineF line = across(kRowAxis, *share);
    const QPointF along = (line.p2() - line.p1()) / line.length() * annotator_.line() * 0.6;
    painter_.setPen(kShade);
    painter_.setBrush(Qt::white);
    for (const auto& [end, inward] : {std::pair(line.p1(), along), std::pair(line.p2(), -along)})
      painter_.drawPolygon(
          QPolygonF({end + inward.transposed() / 2, end + inward, end - inward.transposed() / 2}));
    painter_.setBrush(Qt::NoBrush);
  }

  void outline(const Footprint& place) const {
    const auto point = [&](double row, double col) {
      return figure_.point_of(pane_, {row / frame_.canvas.rows, col / frame_.canvas.cols});
    };
    const auto [corner, shape] = place;
    const QRectF rect = QRectF(point(corner.row, corner.col),
                               point(corner.row + shape.rows, corner.col + shape.cols))
                            .normalized();
    for (const QPen& pen : {QPen(kShade, 4), QPen(Qt::white, 2)}) {
      painter_.setPen(pen);
      painter_.drawRect(rect & QRectF(figure_.pane(pane_)).adjusted(-9, -9, 9, 9));
    }
  }

 private:
  /// Draws a two-colour dashed line, unlike any RFI. Returns false if out of view or near `last`.
  bool rule(const QLineF& line, Qt::PenStyle style, double& last) const {
    if (std::abs(line.x1() + line.y1() - last) < kClosestLines || !in_view(line)) return false;
    last = line.x1() + line.y1();
    for (const QPen& pen : {QPen(kShade, 1), QPen(Qt::white, 1, style)}) {
      painter_.setPen(pen);
      painter_.drawLine(line);
    }
    return true;
  }

  /// The line through the pane at a share of one of its picture's axes.
  QLineF across(int axis, double share) const {
    const QRectF rect = figure_.pane(pane_);
    const QPointF point = figure_.point_of(pane_, {share, share});
    if ((axis == kRowAxis) != figure_.display().swapped)
      return {rect.left(), point.y(), rect.right(), point.y()};
    return {point.x(), rect.top(), point.x(), rect.bottom()};
  }

  bool in_view(const QLineF& line) const {
    return QRectF(figure_.pane(pane_)).contains(line.center());
  }

  /// Draws a caption, but only on the first pane and where it covers no other.
  void tag(const QLineF& line, const QString& words) {
    QRect box(line.p1().toPoint() + QPoint(2, 1),
              QSize(annotator_.width_of(words) + 6, annotator_.line()));
    box.moveBottom(std::min(box.bottom(), figure_.pane(pane_).bottom()));
    box.moveTop(std::max(box.top(), figure_.pane(pane_).top()));
    box.moveRight(std::min(box.right(), figure_.pane(pane_).right()));
    if (pane_ != frame_.filled.value_or(0) || tagged_.intersects(box)) return;
    tagged_ += box;
    painter_.fillRect(box, kShade);
    annotator_.text(QRectF(box).center(), Qt::AlignCenter, words, Qt::white);
  }

  const Annotator& annotator_;
  QPainter& painter_;
  const Figure& figure_;
  const Frame& frame_;
  int pane_;
  QRegion tagged_;
};

std::optional<Footprint> chosen_place(const Frame& frame) {
  if (frame.thumbnails && frame.subject.gallery_page.chosen && !frame.subject.dataset) {
    const auto thumbnail =
        std::ranges::find(*frame.thumbnails, *frame.subject.gallery_page.chosen, &Thumbnail::index);
    if (thumbnail != frame.thumbnails->end()) return thumbnail->place;
  }
  const std::optional<int> patch = frame.chosen_patch();
  return patch && (frame.subject.focus || frame.one_patch) ? std::optional(frame.patches[*patch])
                                                           : std::nullopt;
}

bool shows_canvas(const Frame& frame, int pane) {
  if (frame.patches.empty()) return false;
  if (frame.subject.page == Page::channels) return frame.one_patch == (pane < frame.input_panes);
  return !frame.one_patch &&
         (frame.subject.page == Page::patches ||
          (frame.subject.page == Page::compare && frame.panes[pane].picture.shape == frame.canvas));
}

}  // namespace

void paint_overlays(QPainter& painter, const Figure& figure, const QPalette& palette) {
  const Frame& frame = figure.frame();
  const Page page = frame.subject.page;
  if (figure.pane_count() == 0 && frame.subject.waterfall) {
    Annotator(painter, figure, palette)
        .text(QRect({}, figure.look().size).center(), Qt::AlignCenter,
              page == Page::overview ? "The observation has not been surveyed yet."
              : page == Page::network
                  ? "There is no network yet. Click Train, or choose Network ▸ Open a model."
                  : "keep drops every image of this waterfall.");
  }
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  annotator.text(QPoint(figure.line() / 2, figure.look().size.height() - 2), Qt::AlignBottom,
                 figure.look().caption);
  const std::optional<Footprint> chosen = chosen_place(frame);
  for (const int pane : figure.shown_panes()) {
    if (!figure.is_waterfall(pane)) {
      if (!frame.thumbnails || pane == 0 || frame.filled ||
          frame.thumbnails->at(frame.first_thumbnail + pane - 1).index !=
              frame.subject.gallery_page.chosen)
        continue;
      painter.setPen(QPen(palette.color(QPalette::Text), 2));
      painter.drawRect(figure.pane(pane).adjusted(-2, -2, 2, 2));
      continue;
    }
    painter.save();
    painter.setClipRect(figure.pane(pane), Qt::IntersectClip);
    Overlayer overlayer(annotator, figure, pane);
    if (pane >= frame.input_panes && !frame.plane_statistics.empty() && page == Page::channels &&
        frame.plane_statistics.front().histogram &&
        frame.plane_statistics.front().histogram->total() == 0)
      annotator.text(figure.pane(pane).center(), Qt::AlignCenter, "no valid sample", Qt::white);
    if (figure.display().bands) overlayer.bands();
    if (frame.joined) overlayer.windows();
    overlayer.breaks();
    if (figure.look().marked_channel && page == Page::channels)
      overlayer.mark(*figure.look().marked_channel);
    if (shows_canvas(frame, pane) && (figure.display().grid || page == Page::patches))
      overlayer.grid();
    if (shows_canvas(frame, pane) && chosen && page != Page::compare) overlayer.outline(*chosen);
    painter.restore();
  }
}

}  // namespace rfiscope::gui
