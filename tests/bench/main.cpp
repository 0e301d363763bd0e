// Times one thing and prints the milliseconds. The Python scripts run it beside the peers.

#include <QApplication>
#include <QTemporaryDir>

#include "bench/bench.h"
#include "config/pipeline_file.h"
#include "config/setting.h"
#include "gui/views/graphics.h"

int main(int argc, char** argv) try {
  using namespace rfiscope;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](std::size_t index) { return std::stoi(words.at(index)); };
  if (words.size() == 3 && words[0] == "first") {
    fmt::print("{:.4f}\n", bench::first_waterfall_ms(words[1], words[2]));
    return 0;
  }
  if (words.size() == 2 && words[0] == "pass") {
    fmt::print("{:.4f}\n", bench::pass_ms(words[1]));
    return 0;
  }
  if (words.size() < 4) {
    throw UsageError(
        "Usage: rfiscope-bench slider DEVICE REPEATS SIDE [KEY]\n"
        "       rfiscope-bench network DEVICE REPEATS SIDE MODEL\n"
        "       rfiscope-bench flag DEVICE REPEATS SIDE SKY\n"
        "       rfiscope-bench endure DEVICE SECONDS SEED\n"
        "       rfiscope-bench engine DEVICE REPEATS SIDE IMAGES PIPELINE [SETTING...]\n"
        "       rfiscope-bench stages DEVICE REPEATS SIDE IMAGES real|complex|cube marks|bare "
        "YAML\n"
        "       rfiscope-bench first FILE BASELINE\n"
        "       rfiscope-bench pass FILE");
  }
  const Device device = words[1] == "cuda" ? Device::cuda : Device::cpu;
  if (words[0] == "flag") {
    const auto [whole_ms, cached_ms] = bench::flagging_ms(device, number(3), number(2), number(4));
    fmt::print("fitted and flagged in {:.2f} ms, and flagged again in {:.2f} ms\n", whole_ms,
               cached_ms);
    return 0;
  }
  if (words[0] == "slider" || words[0] == "network" || words[0] == "endure") {
    const QTemporaryDir home;  // The user's preferences must neither count nor change.
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"})
      qputenv(name, home.path().toUtf8());
    gui::Graphics::prepare_surface_format();
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    if (words[0] == "endure") {
      bench::endure(device, number(2), number(3));
      return 0;
    }
    if (words[0] == "network") {
      const bench::NetworkTimes times =
          bench::network_ms(device, number(3), number(2), words.at(4));
      fmt::print(
          "another baseline in {:.1f} ms, a changed pipeline in {:.1f} ms (computed in {:.1f} ms), "
          "a new threshold in {:.1f} ms\n",
          times.baseline_ms, times.pipeline_ms, times.compute_ms, times.threshold_ms);
      return 0;
    }
    const auto [whole_ms, own_ms, compute_ms, first_ms, status] = bench::slider_ms(
        device, number(3), number(2), words.size() > 4 ? words[4] : "deform.rotate.angle");
    fmt::print(
        "computed in {:.2f} ms, drawn in {:.2f} ms, or {:.2f} ms with the X server's copy; "
        "a first picture in {:.2f} ms; the status bar says {}\n",
        compute_ms, own_ms, whole_ms, first_ms, status);
    return 0;
  }
  bench::Images images{{{number(3), number(3)}, 1, true}, number(4)};
  Pipeline pipeline;
  if (words[0] == "stages") {
    images.layout.complex = words.at(5) == "complex";
    if (words[5] == "cube") images.layout.depth = std::exchange(images.count, 1);
    images.marked = words.at(6) == "marks";
    pipeline = parse_pipeline(words.at(7), "the argument");
  } else {
    pipeline = load_pipeline(words.at(5));
    if (images.count % 4 == 0) images.pols = 4;
    for (const std::string& setting : std::span(words).subspan(6)) apply_setting(pipeline, setting);
  }
  fmt::print("{:.4f}\n", bench::engine_ms(device, pipeline, images, number(2)));
  return 0;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
