// Plots the loss of each network while it trains, and afterwards its precision against its recall.

#pragma once

#include <QWidget>

#include "workflows/train.h"

namespace rfiscope::gui {

class TrainingPlot : public QWidget {
  Q_OBJECT

 public:
  TrainingPlot();

  /// Clears the plot. With two pipelines, they are called A and B.
  void start(int pipelines, int steps);
  void add(const Loss& loss);
  void finish(const TrainReport& report);
  int points() const { return static_cast<int>(losses_.size()); }

  QSize sizeHint() const override { return {100, 10 * fontMetrics().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  /// The points of one network, as shares of the plot's width and height.
  struct Line {
    int pipeline = 0;
    QPolygonF points;
  };
  /// The words around one of the two plots.
  struct Labels {
    QString title;
    QString across;
  };

  void paint_losses(QPainter& painter, QRect room) const;
  void paint_plot(QPainter& painter, QRect room, const Labels& labels,
                  const std::vector<Line>& lines) const;
  QColor colour_of(int pipeline) const;

  int pipelines_ = 0;
  int steps_ = 0;
  std::vector<Loss> losses_;
  std::vector<Line> curves_;
};

}  // namespace rfiscope::gui
