#include <QApplication>
#include <QElapsedTimer>
#include <QOpenGLWidget>
#include <QSlider>
#include <QTemporaryDir>
#include <QTest>

#include "bench/bench.h"
#include "config/pipeline_file.h"
#include "formats/simulator/simulation_file.h"
#include "gui/main_window.h"
#include "gui/theme.h"

namespace rfiscope::bench {

SliderTimes slider_ms(Device device, int side, int repeats, const std::string& key) {
  const QTemporaryDir directory;
  const Path file = directory.filePath("slider.uvh5").toStdString();
  const bool flags = key.starts_with("flag_");
  write_simulation({2, side, side, flags ? 4 : 1}, file, std::nullopt, IfExists::keep,
                   ignore_progress);

  gui::apply_theme(gui::Theme::dark);
  gui::Workspace workspace(backends_on(device), load_pipeline(flags ? "flag" : "default"),
                           4 * kDefaultMemory);
  gui::MainWindow window(workspace);
  QObject::connect(&workspace, &gui::Workspace::failed,
                   [](const QString& sentence) { qFatal("%s", qPrintable(sentence)); });
  std::chrono::steady_clock::time_point drawn;
  std::optional<std::chrono::steady_clock::time_point> first_drawn;
  QObject::connect(&window.view(), &gui::WaterfallView::drawn, [&] {
    drawn = std::chrono::steady_clock::now();
    if (!first_drawn) first_drawn = drawn;
  });
  // Qt hands the whole window to the X server whenever any widget in it, such as the slider,
  // changes.
  QElapsedTimer handing_over;
  double handed_over_ms = 0;
  double before_drawn_ms = 0;
  if (const auto* canvas = window.findChild<QOpenGLWidget*>()) {
    QObject::connect(canvas, &QOpenGLWidget::aboutToCompose, [&] { handing_over.start(); });
    QObject::connect(canvas, &QOpenGLWidget::frameSwapped, [&] {
      handed_over_ms += static_cast<double>(handing_over.nsecsElapsed()) / 1e6;
    });
  }
  QObject::connect(&window.view(), &gui::WaterfallView::drawn,
                   [&] { before_drawn_ms = handed_over_ms; });
  workspace.change_request([](FrameRequest& request) { request.subject.display.profiles = true; });
  window.show();
  workspace.open({{file}});
  const auto wait_until_drawn = [&](auto since) {
    while (workspace.busy() || drawn < since)
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QTest::qWait(30);
  };
  wait_until_drawn(std::chrono::steady_clock::now());

  window.findChild<QAbstractButton*>(QString::fromStdString(key).section('.', 0, 0) + ".fold")
      ->click();
  auto* slider = window.findChild<QSlider*>(QString::fromStdString(key));
  while (workspace.surveys().worker().busy() || workspace.advisor().busy()) QTest::qWait(30);
  double first_ms = 0;
  const auto move_slider = [&] {
    handed_over_ms = 0;
    first_drawn.reset();
    const auto start = std::chrono::steady_clock::now();
    // A step of a logarithmic slider may round to the same number, which changes nothing.
    const int step = flags ? 10 : 1;
    slider->setValue(slider->value() +
                     (slider->value() + step <= slider->maximum() ? step : -10 * step));
    wait_until_drawn(start);
    first_ms = std::chrono::duration<double, std::milli>(first_drawn.value() - start).count();
    return std::chrono::duration<double, std::milli>(drawn - start).count();
  };
  return {median_of(repeats, move_slider),
          median_of(repeats,
                    [&] {
                      const double whole_ms = move_slider();
                      return whole_ms - before_drawn_ms;
                    }),
          median_of(repeats, [&] { return move_slider(), window.view().frame().compute_ms; }),
          median_of(repeats, [&] { return move_slider(), first_ms; }),
          window.findChild<QLabel*>("engine")->text().toStdString()};
}

}  // namespace rfiscope::bench
