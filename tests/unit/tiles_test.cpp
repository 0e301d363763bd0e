// Tiles give what the whole waterfall gives. tests/cli/test_large.py has the commands, at full
// size.

#include "engine/tiles.h"

#include <QTemporaryDir>

#include "engine/plan.h"
#include "formats/simulator/simulation_file.h"
#include "preview/previewer.h"
#include "support/images.h"
#include "support/random_stages.h"
#include "support/suite.h"

namespace rfiscope::test::tiles_test {
namespace {

/// Keyed by polarisation, corner, view and copy.
using PlacedImages = std::map<std::array<int, 5>, Image>;

Observation simulate_file(const QTemporaryDir& directory, Shape shape) {
  const Path path = directory.filePath("a.uvh5").toStdString();
  write_simulation({.antennas = 2, .channels = shape.rows, .times = shape.cols}, path, std::nullopt,
                   IfExists::keep, ignore_progress);
  return Observation(Input{.files = {path}, .selection = {.baseline = "0-1"}});
}

void collect(Observation& observation, const WaterfallGroup& group, const Pipeline& pipeline,
             PlacedImages& images) {
  run_pipeline(pipeline, start_batch(backend(), read_group(observation, group, std::nullopt)),
               [&](PipelineBatch& batch) {
                 for (int i = 0; const ImageTrace& trace : batch.geometry.traces()) {
                   const auto [pol, corner, view] = trace.origin;
                   if (!images
                            .emplace(std::array{pol, corner.row, corner.col, view, trace.copy},
                                     image_of(batch, i++))
                            .second)
                     throw Error("Two tiles give the patch at {}, {}.", corner.row, corner.col);
                 }
               });
}

PlacedImages run_in_tiles(Observation& observation, const Pipeline& pipeline,
                          std::vector<Tile> tiles) {
  const auto whole = std::make_shared<const WaterfallGroup>(observation.groups().front());
  WholeMeasures measures(whole->info());
  for (Tile& tile : tiles) tile.measures = {std::shared_ptr<void>(), &measures};
  measures.runner = [&](const Pipeline& earlier, int /*pols*/, const TileVisitor& visitor) {
    for (const Tile& tile : tiles)
      run_pipeline(
          earlier,
          start_batch(backend(), read_group(observation, tile_group(whole, tile), std::nullopt)),
          visitor);
  };
  PlacedImages images;
  for (const Tile& tile : tiles) collect(observation, tile_group(whole, tile), pipeline, images);
  return images;
}

std::string random_tiled_stages(Random& random) {
  std::string stages;
  for (int count = random.integer(0, 3); count > 0; --count) {
    stages +=
        one_of(random, {"normalize, ", "normalize: {method: percentile, percentile: 93}, ",
                        "normalize: {method: bandpass, smoothing: 7}, ", "flag_mad: {sigma: 3}, ",
                        "blank: {samples: [dead, labelled]}, ", "stretch: {function: sqrt}, ",
                        "amplitude, ", "lowpass: {taps: 9}, ", "block_mean: {factor: [2, 3]}, ",
                        "decimate: {factor: [3, 1]}, ", "downsize, ", "fft: {axes: [frequency]}, ",
                        "fft: {axes: [time], shift: true}, "});
  }
  stages += one_of(random, {"", "channels: {features: [gradient, log_amplitude]}, ",
                            "channels: {features: [gradient, log_amplitude], log_scale: minmax, "
                            "gradient_scale: percentile}, "});
  stages += fmt::format("patches: {{size: [{}, {}], {}edge: {}}}", random.integer(5, 20),
                        random.integer(5, 20),
                        one_of(random, {"", "", "stride: [7, 11], ", "stride: 23, "}),
                        one_of(random, {"shift", "zero", "reflect", "drop"}));
  return stages +
         one_of(random, {"", ", augment: {views: [0, 1]}", ", keep: {unlabelled_share: 0.5}",
                         ", deform: {order: 0, copies: 2, steps: [{translate: {shift: [0, {min: "
                         "-3, max: 3}]}}]}"});
}

std::vector<float> values_in_view(const Frame& frame, int pane) {
  const Raster& raster = frame.panes[pane].raster;
  std::vector<float> values;
  for (const Texel& texel : backend().download(raster.texels, raster.grid.blocks.samples()))
    values.insert(values.end(), {texel.value, texel.tint});
  return values;
}

}  // namespace

class TilesTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_tiles_own_every_sample_once_and_are_small() {
    for (const Shape whole :
         {Shape{1024, 9'400'000}, {1 << 26, 16}, {70'000, 5000}, {1, 50'000'000}, {2100, 2200}}) {
      std::int64_t owned = 0;
      for (const Tile& tile : tiles_of(whole, {.judges_tile = true})) {
        owned += tile.own.shape().samples();
        QVERIFY(tile.held.shape().samples() < 7'000'000);
        QVERIFY(tile.own.rows.within(tile.held.rows) == tile.own.rows &&
                tile.own.cols.within(tile.held.cols) == tile.own.cols);
      }
      QCOMPARE(owned, whole.samples());
    }
  }

  static void random_pipelines_give_the_same_patches_in_tiles() {
    const QTemporaryDir directory;
    Observation observation = simulate_file(directory, {150, 203});
    const WaterfallGroup& group = observation.groups().front();
    int compared = 0;
    for (int seed = 0; seed < 80; ++seed) {
      Random random(seed);
      const std::string stages = random_tiled_stages(random);
      const Pipeline pipeline = pipeline_of(stages);
      const std::vector<Tile> tiles =
          tiles_of(group.layout().shape, reach_of(pipeline, group, observation.largest()), 3000);
      compared += tiles.size() > 1 ? 1 : 0;
      PlacedImages whole;
      collect(observation, group, pipeline, whole);
      const PlacedImages tiled = run_in_tiles(observation, pipeline, tiles);
      QVERIFY2(std::ranges::equal(std::views::keys(tiled), std::views::keys(whole)),
               stages.c_str());
      // cuFFT's plan depends on the number of lines.
      const bool rounds = !backend().uses_host_memory() && stages.find("fft") != std::string::npos;
      for (const auto& [place, image] : whole) {
        const std::string fault = difference(
            tiled.at(place), image, {rounds ? 1e-5 * std::max(1.0, largest_of({&image, 1})) : 0});
        QVERIFY2(fault.empty(), fmt::format("{}: {}", stages, fault).c_str());
      }
    }
    QVERIFY(compared > 60);
  }

  static void the_preview_of_a_part_in_memory_shows_what_the_whole_does() {
    const QTemporaryDir directory;
    const Shape shape{64, 4096};
    Observation observation = simulate_file(directory, shape);
    // The preview takes a median from some of the tiles. 1% of it is 0.0006 of the log's range.
    for (const auto& [stages, tolerance] :
         {std::pair("channels: {features: [log_amplitude]}, patches: {size: 32}", 0.0F),
          {"normalize, channels: {features: [log_amplitude]}", 0.0006F},
          {"amplitude, block_max: {factor: [1, 4]}", 0.0F}}) {
      for (const Viewport viewport : {Viewport(), Viewport{{0.25, 1}, {0.47, 0.52}}}) {
        std::array<Frame, 2> frames;
        for (const int tiled : {0, 1}) {
          FrameRequest request{{.pipeline = pipeline_of(stages)}, viewport, {64, 256}};
          request.subject.display.residual = false;
          request.subject.waterfall = std::make_shared<Waterfall>(
              read_waterfall(observation, {}, {64, tiled == 1 ? 3000 : 4096}, false));
          Previewer previewer(backend());
          do frames.at(tiled) = previewer.frame(request);
          while (frames.at(tiled).share_drawn < 1);
        }
        QVERIFY(!frames[0].in_tiles && frames[1].in_tiles);
        QCOMPARE(frames[1].panes.size(), 2);
        for (const int pane : {0, 1}) {
          QVERIFY(frames[1].panes[pane].picture.shape == frames[0].panes[pane].picture.shape);
          QVERIFY(frames[1].panes[pane].picture.axes == frames[0].panes[pane].picture.axes);
          QVERIFY(frames[1].panes[pane].raster.grid == frames[0].panes[pane].raster.grid);
          QVERIFY(std::ranges::equal(
              values_in_view(frames[1], pane), values_in_view(frames[0], pane),
              [within = tolerance](float a, float b) { return std::abs(a - b) <= within; }));
        }
      }
    }
  }
};

const bool kTilesRegistered = register_suite<TilesTest>("tiles", Needs::device);

}  // namespace rfiscope::test::tiles_test

#include "tiles_test.moc"
