#include "gui/figure/histogram_plots.h"

#include <algorithm>

#include "gui/figure/annotator.h"
#include "gui/figure/curve.h"
#include "gui/text.h"
#include "gui/theme.h"

namespace rfiscope::gui {
namespace {

using Of = Histogram::Of;

constexpr int kBarPixels = 2;

/// Returns log10 of each bar's count. What lies beyond the axis goes to the outermost bars.
std::vector<float> bars_of(const Histogram& histogram, Of which, Range axis, int count) {
  // A bin is drawn in the bar whose left edge is nearest to its own. This returns the first bin
  // that is drawn in a bar or a later one.
  const auto first_bin = [&](int bar) {
    const double place =
        (axis.at((bar - 0.5) / count) - histogram.range().low) / histogram.bin_width();
    return 1 + static_cast<int>(std::clamp<double>(std::ceil(place), -1, Histogram::kBins - 1));
  };
  std::vector<float> bars(count);
  for (int bar = 0; bar < count; ++bar) {
    const int end = first_bin(bar + 1);
    // Zoomed in, a bin is wider than a bar, and each bar that it covers shows it whole.
    const int first = std::min(first_bin(bar), end - 1);
    const auto before = [&](int bin) {
      return histogram.count_before(which, std::clamp(bin, 1, Histogram::kBins - 1));
    };
    bars[bar] = static_cast<float>(std::log10(
        (bar + 1 < count ? before(end) : histogram.total(which)) - (bar > 0 ? before(first) : 0)));
  }
  return bars;
}

std::vector<Tick> decade_ticks(Range logs, int most) {
  std::vector<Tick> ticks = round_ticks(logs, most, 1);
  std::erase_if(ticks, [](const Tick& tick) { return tick.share > 0.9; });
  for (Tick& tick : ticks) {
    QString power = "10";
    for (const QChar digit : tick.label) power += QString("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue());
    tick.label = tick.label == "0" ? "1" : power;
  }
  return ticks;
}

void paint_heading(const Annotator& annotator, QRect rect, const PlaneStatistics& statistics,
                   const QPalette& palette) {
  QStringList figures;
  if (statistics.roc_area) figures << "ROC " + QString::number(*statistics.roc_area, 'f', 3);
  if (statistics.used) figures << "uses " + percent_in_words(*statistics.used);
  const QString words = figures.join(" · ");
  const int room = rect.width() - annotator.width_of(words);
  annotator.title(rect.translated(room, 0), words, rect.width(),
                  palette.color(QPalette::PlaceholderText));
  annotator.title(rect, qt(statistics.title), room);
  if (!statistics.roc_area) return;
  int taken = annotator.width_of(qt(statistics.title) + "   ");
  if (taken + annotator.width_of("clean  labelled   ") > room) return;
  for (const auto& [word, colour] : {std::pair("clean  ", clean_colour(palette)),
                                     std::pair("labelled", labelled_colour(palette))}) {
    annotator.title(rect.translated(taken, 0), word, room, colour);
    taken += annotator.width_of(word);
  }
}

void paint_limits(const Annotator& annotator, const Figure& figure, int plot,
                  const QPalette& palette) {
  constexpr double kNoteworthy = 0.05;
  const PlaneStatistics& statistics = figure.frame().plane_statistics[plot];
  const QRect rect = figure.plot(plot);
  QPainter& painter = annotator.painter();
  for (const bool upper : {false, true}) {
    const std::optional<double> place = limit_x(figure, plot, upper);
    if (!place) continue;
    const int x = qRound(std::clamp<double>(*place, rect.left(), rect.right()));
    QColor veil = palette.color(QPalette::Base);
    veil.setAlpha(130);
    painter.fillRect(QRect(QPoint(upper ? x : rect.left(), rect.top()),
                           QPoint(upper ? rect.right() : x, rect.bottom())),
                     veil);
    if (std::abs(*place - x) < 2) {
      painter.fillRect(x, rect.top(), 1, rect.height(), palette.color(QPalette::Text));
      painter.fillRect(x - 2, rect.center().y(), 5, annotator.line(),
                       palette.color(QPalette::Text));
    }

    const double share = upper ? statistics.clipped->high : statistics.clipped->low;
    const QString words = percent_in_words(share) + " clipped";
    QRect box(0, rect.top(), annotator.width_of(words) + 6, annotator.line());
    upper ? box.moveRight(rect.right()) : box.moveLeft(rect.left());
    veil.setAlpha(200);
    painter.fillRect(box, veil);
    annotator.text(QRectF(box).center(), Qt::AlignCenter, words,
                   share > kNoteworthy ? warning_colour(palette) : QColor());
  }
}

QString axis_title(const PlaneStatistics& statistics) {
  if (!statistics.draggable) return "value";
  return statistics.draggable->feature == Feature::gradient ? "decades" : "log₁₀|z|";
}

}  // namespace

Range widest_histogram_axis(const PlaneStatistics& statistics) {
  const Range data = statistics.histogram->range();
  if (!statistics.draggable) return data;
  const Range limits = statistics.draggable->limits;
  const Range all{std::min(data.low, limits.low), std::max(data.high, limits.high)};
  return {statistics.draggable->feature == Feature::gradient ? 0 : all.at(-0.25), all.at(1.25)};
}

Range histogram_axis(const Figure& figure, int plot) {
  constexpr double kStrays = 0.001;
  const PlaneStatistics& statistics = figure.frame().plane_statistics[plot];
  const auto& chosen = figure.look().histogram_axes;
  if (const auto own = chosen.find(statistics.title); own != chosen.end()) return own->second;
  const Histogram& histogram = *statistics.histogram;
  if (!statistics.draggable) return histogram.range();

  // Exact zeros are in the first bin, and are no part of the bulk.
  const double zeros = histogram.share(Of::all, 0);
  const auto quantile = [&](double share) {
    return histogram.quantile(zeros + (1 - zeros) * share);
  };
  const Range limits = statistics.draggable->limits;
  // The limits stay far enough apart to grab, but the middle of the data is always in view.
  const Range all{
      std::min(std::clamp(quantile(kStrays), limits.at(-0.6), limits.at(-0.1)), quantile(0.25)),
      std::max(std::clamp(quantile(1 - kStrays), limits.at(1.1), limits.at(1.6)), quantile(0.75))};
  return {statistics.draggable->feature == Feature::gradient ? 0 : all.at(-0.03), all.at(1.03)};
}

std::optional<double> limit_x(const Figure& figure, int plot, bool upper) {
  const std::optional<PlaneStatistics::DraggableLimits>& draggable =
      figure.frame().plane_statistics[plot].draggable;
  if (!draggable || (!upper && draggable->feature == Feature::gradient)) return std::nullopt;
  double value = upper ? draggable->limits.high : draggable->limits.low;
  if (const auto& dragged = figure.look().dragged_limit;
      dragged && dragged->plot == plot && dragged->upper == upper)
    value = dragged->value;
  const QRect rect = figure.plot(plot);
  return rect.left() + rect.width() * histogram_axis(figure, plot).share_of(value);
}

void paint_histograms(QPainter& painter, const Figure& figure, const QPalette& palette) {
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  for (int plot = 0; plot < figure.plot_count(); ++plot) {
    const PlaneStatistics& statistics = figure.frame().plane_statistics[plot];
    const QRect rect = figure.plot(plot);
    const Range axis = histogram_axis(figure, plot);
    const auto bars = [&](Of which) {
      return bars_of(*statistics.histogram, which, axis, rect.width() / kBarPixels);
    };
    const Range logs{-0.3, std::max(1.0, 1.08 * std::ranges::max(bars(Of::all)))};
    const CurveFrame frame{rect, logs, {1.0 * rect.left(), rect.right() + 1.0}};
    for (auto [which, colour] : {std::pair(Of::clean, clean_colour(palette)),
                                 std::pair(Of::labelled, labelled_colour(palette))}) {
      colour.setAlpha(which == Of::clean ? 200 : 150);
      paint_curve(painter, frame, bars(which), colour, true);
    }
    annotator.outline(rect);
    annotator.side_ticks(rect, decade_ticks(logs, rect.height() / annotator.line()));
    annotator.bottom_scale(
        rect,
        {axis_title(statistics), round_ticks(axis, rect.width() / (5 * annotator.line() / 2))},
        2 * figure.line());
    paint_heading(annotator, rect, statistics, palette);
    paint_limits(annotator, figure, plot, palette);
  }
}

}  // namespace rfiscope::gui
