#include "gui/panels/training_plot.h"

#include <QPainter>

#include "gui/theme.h"

namespace rfiscope::gui {

TrainingPlot::TrainingPlot() {
  setObjectName("training curve");
  setToolTip(
      "<p>The loss on the training data, on a logarithmic axis, and the precision and recall "
      "on the held-out data at every threshold. Each seed has a line.</p>");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  hide();
}

void TrainingPlot::start(int pipelines, int steps) {
  pipelines_ = pipelines;
  steps_ = steps;
  losses_.clear();
  curves_.clear();
  show();
  update();
}

void TrainingPlot::add(const Loss& loss) {
  losses_.push_back(loss);
  update();
}

void TrainingPlot::finish(const TrainReport& report) {
  for (int pipeline = 0; const TrainReport::Result& result : report.results) {
    for (const TrainReport::Run& run : result.runs) {
      Line& line = curves_.emplace_back(Line{pipeline});
      for (int step = 0; step < PrecisionRecall::kSteps; ++step) {
        const Score score = run.held_out.curve.value().at(step);
        if (score.hits > 0) line.points << QPointF(score.recall(), score.precision());
      }
    }
    ++pipeline;
  }
  update();
}

QColor TrainingPlot::colour_of(int pipeline) const {
  return pipeline + 1 == pipelines_ ? clean_colour(palette()) : warning_colour(palette());
}

void TrainingPlot::paint_plot(QPainter& painter, QRect room, const Labels& labels,
                              const std::vector<Line>& lines) const {
  const int line_height = fontMetrics().height();
  const QRect plot = room.adjusted(2, line_height + 2, -6, -line_height - 2);
  painter.setPen(palette().color(QPalette::PlaceholderText));
  painter.drawText(room.adjusted(2, 0, 0, 0), Qt::AlignLeft | Qt::AlignTop, labels.title);
  painter.drawText(room.adjusted(0, 0, -6, 0), Qt::AlignRight | Qt::AlignBottom, labels.across);
  painter.setPen(palette().color(QPalette::Mid));
  painter.drawRect(plot);
  const QTransform to_pixels(plot.width(), 0, 0, -plot.height(), plot.left(), plot.bottom() + 1);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Line& line : lines) {
    painter.setPen(QPen(colour_of(line.pipeline), 1.3));
    painter.drawPolyline(to_pixels.map(line.points));
  }
  painter.setRenderHint(QPainter::Antialiasing, false);
}

void TrainingPlot::paint_losses(QPainter& painter, QRect room) const {
  Labels labels{.title = "loss", .across = QString("%1 steps").arg(steps_)};
  std::vector<Line> lines;
  if (losses_.empty()) {
    labels.title = "Python is starting…";
  } else {
    constexpr double kLeastLoss = 1e-6;
    const auto [least, greatest] = std::ranges::minmax(losses_, {}, &Loss::value);
    const Range range{std::log(std::max(least.value, kLeastLoss)),
                      std::log(std::max(greatest.value, kLeastLoss)) + 1e-3};
    labels.title =
        QString("loss, %1 to %2").arg(least.value, 0, 'g', 2).arg(greatest.value, 0, 'g', 2);
    for (int last_step = INT_MAX; const Loss& loss : losses_) {
      if (loss.step <= std::exchange(last_step, loss.step)) lines.push_back({loss.pipeline});
      lines.back().points << QPointF(1.0 * loss.step / steps_,
                                     range.share_of(std::log(std::max(loss.value, kLeastLoss))));
    }
  }
  paint_plot(painter, room, labels, lines);
  for (int pipeline = 0; pipeline < pipelines_ && pipelines_ > 1; ++pipeline) {
    painter.setPen(colour_of(pipeline));
    painter.drawText(room.adjusted(2 + pipeline * fontMetrics().height(), 0, 0, 0),
                     Qt::AlignLeft | Qt::AlignBottom, pipeline == 0 ? "A" : "B");
  }
}

void TrainingPlot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const int split = curves_.empty() ? width() : width() / 2;
  paint_losses(painter, {0, 0, split, height()});
  if (!curves_.empty())
    paint_plot(painter, {split, 0, width() - split, height()},
               {.title = "precision, 0 to 1", .across = "recall, 0 to 1"}, curves_);
}

}  // namespace rfiscope::gui
