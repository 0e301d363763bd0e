#include "gui/figure/occupancy_plots.h"

#include <algorithm>
#include <ranges>

#include "gui/figure/annotator.h"
#include "gui/figure/curve.h"
#include "gui/theme.h"

namespace rfiscope::gui {
namespace {

constexpr int kByChannel = 0;
constexpr int kByAntenna = 1;

void paint_shares(const Annotator& annotator, QRect rect, std::span<const float> percents,
                  bool reversed, const QColor& colour) {
  double most = 0;
  for (const float percent : percents) most = std::fmax(most, percent);

  most = std::max(most, 1.0);
  CurveFrame frame{rect, {0, 1.05 * most}, {1.0 * rect.left(), rect.right() + 1.0}};
  if (reversed) std::swap(frame.pixels.low, frame.pixels.high);
  paint_curve(annotator.painter(), frame, percents, colour, true);
  annotator.outline(rect);
  annotator.side_ticks(rect, round_ticks(frame.values, rect.height() / annotator.line()));
}

std::vector<float> percents_of(const auto& occupancies) {
  std::vector<float> percents;
  percents.reserve(occupancies.size());
  for (const Occupancy& occupancy : occupancies)
    percents.push_back(static_cast<float>(100 * occupancy.share()));
  return percents;
}

std::optional<int> index_at(const Figure& figure, int plot, QPointF point, std::size_t count) {
  if (plot >= figure.plot_count() || !QRectF(figure.plot(plot)).contains(point))
    return std::nullopt;
  const double share = (point.x() - figure.plot(plot).left()) / figure.plot(plot).width();
  return std::min(static_cast<int>(share * static_cast<double>(count)),
                  static_cast<int>(count) - 1);
}

}  // namespace

void paint_occupancies(QPainter& painter, const Figure& figure, const QPalette& palette) {
  const WindowSurvey& window = *figure.frame().findings->window;
  const Annotator annotator(painter, figure, palette, Annotator::kSmall);
  QRect rect = figure.plot(kByChannel);
  const int most = rect.width() / (3 * annotator.line());
  paint_shares(annotator, rect, percents_of(window.channels), figure.rows_reversed(),
               labelled_colour(palette));
  Scale scale = frequency_scale(window.whole.frequencies_hz,
                                {0, static_cast<double>(window.whole.channels.count)}, most);
  if (figure.rows_reversed()) scale.reverse();
  annotator.bottom_scale(rect, scale, 2 * figure.line());
  annotator.title(rect, "occupancy by channel (% labelled)", rect.width());
  if (figure.plot_count() <= kByAntenna) return;

  rect = figure.plot(kByAntenna);
  paint_shares(annotator, rect, percents_of(std::views::values(window.antennas)), false,
               labelled_colour(palette));
  std::vector<std::string> names;
  names.reserve(window.antennas.size());
  for (const int number : std::views::keys(window.antennas))
    names.push_back(std::to_string(number));
  const auto count = static_cast<double>(names.size());
  for (double bar = 1; bar < count && rect.width() > 6 * count; ++bar)
    painter.fillRect(rect.left() + qRound(bar / count * rect.width()) - 1, rect.top(), 2,
                     rect.height(), palette.color(QPalette::Base));
  annotator.bottom_scale(rect, name_scale("number", names, {-0.5, count - 0.5}, most * 3 / 2),
                         2 * figure.line());
  annotator.title(rect, "occupancy by antenna (% labelled)", rect.width());
}

std::optional<int> channel_at(const Figure& figure, QPointF point) {
  if (!figure.frame().findings) return std::nullopt;
  const std::size_t count = figure.frame().findings->window->whole.channels.count;
  const std::optional<int> index = index_at(figure, kByChannel, point, count);
  return index && figure.rows_reversed() ? static_cast<int>(count) - 1 - *index : index;
}

std::optional<int> antenna_at(const Figure& figure, QPointF point) {
  if (!figure.frame().findings) return std::nullopt;
  const auto& antennas = figure.frame().findings->window->antennas;
  const std::optional<int> index = index_at(figure, kByAntenna, point, antennas.size());
  return index ? std::optional(std::next(antennas.begin(), *index)->first) : std::nullopt;
}

}  // namespace rfiscope::gui
