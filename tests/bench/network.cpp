#include <QApplication>
#include <QTemporaryDir>
#include <QTest>

#include "bench/bench.h"
#include "config/pipeline_file.h"
#include "formats/simulator/simulation_file.h"
#include "gui/main_window.h"

namespace rfiscope::bench {

NetworkTimes network_ms(Device device, int side, int repeats, const Path& model) {
  const QTemporaryDir directory;
  const Path file = directory.filePath("network.uvh5").toStdString();
  write_simulation({6, side, side, 1}, file, std::nullopt, IfExists::keep, ignore_progress);

  gui::Workspace workspace(backends_on(device), load_pipeline("default"), 4 * kDefaultMemory);
  gui::MainWindow window(workspace);
  const auto fail = [](const QString& sentence) { qFatal("%s", qPrintable(sentence)); };
  QObject::connect(&workspace, &gui::Workspace::failed, fail);
  QObject::connect(&window.network_jobs(), &gui::NetworkJobs::failed, fail);
  std::chrono::steady_clock::time_point drawn;
  QObject::connect(&window.view(), &gui::WaterfallView::drawn,
                   [&] { drawn = std::chrono::steady_clock::now(); });
  const auto ms_until_drawn = [&](const std::function<void()>& change) {
    const auto start = std::chrono::steady_clock::now();
    change();
    while (workspace.busy() || window.network_jobs().busy() || drawn < start)
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    do {
      QTest::qWait(30);
    } while (workspace.surveys().worker().busy() || workspace.advisor().busy());
    return std::chrono::duration<double, std::milli>(drawn - start).count();
  };
  window.show();
  ms_until_drawn([&] { workspace.open({{file}}); });
  window.network_jobs().use_device(device);
  ms_until_drawn([&] { window.network_jobs().start_loading(model); });

  const auto next_baseline = [&] {
    const auto baselines = static_cast<int>(workspace.observation()->groups().size());
    workspace.choose({(workspace.chosen().group + 1) % baselines, 0});
  };
  // The network's page ignores the seed, but all the stages run again for a new one.
  const auto change_pipeline = [&] {
    workspace.set_pipeline({workspace.pipeline().seed + 1, workspace.pipeline().stages});
  };
  const auto move_threshold = [&] {
    workspace.change_request(
        [](FrameRequest& request) { request.subject.network->threshold *= 0.99; });
  };
  return {
      median_of(repeats, [&] { return ms_until_drawn(next_baseline); }),
      median_of(repeats, [&] { return ms_until_drawn(change_pipeline); }),
      median_of(repeats,
                [&] { return ms_until_drawn(change_pipeline), window.view().frame().compute_ms; }),
      median_of(repeats, [&] { return ms_until_drawn(move_threshold); })};
}

}  // namespace rfiscope::bench
