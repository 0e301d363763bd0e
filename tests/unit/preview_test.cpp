#include "config/pipeline_file.h"
#include "config/setting.h"
#include "preview/previewer.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::preview_test {
namespace {

std::vector<float> values_of(const Picture& picture) {
  std::vector<float> values = backend().download(picture.values, picture.shape.samples());
  const std::vector<MaskBits> masks = backend().download(picture.masks, picture.shape.samples());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = masks[i] >= kInvalid ? 0 : values[i];
  return values;
}

}  // namespace

class PreviewTest : public QObject {
  Q_OBJECT

 private slots:
  static void every_sample_shown_is_one_that_export_writes_data() {
    QTest::addColumn<int>("patches");
    QTest::newRow("normalize, channels, patches: {size: 32}, standardize") << 12;
    QTest::newRow("patches: {size: 32, edge: zero}, channels, augment: {views: [3, 0]}") << 12;
    QTest::newRow("augment: {views: [3]}, patches: {size: [32, 20], edge: zero}, channels") << 15;
    QTest::newRow("patches: {size: 32, stride: 5}, normalize, channels") << 12;
    QTest::newRow("patches: {size: 128, small: pad}, channels") << 1;
  }

  static void every_sample_shown_is_one_that_export_writes() {
    QFETCH(const int, patches);
    Random random(6);
    const Image image = random_image(random, {100, 75}, true);
    const Pipeline pipeline = pipeline_of(QTest::currentDataTag());
    const Frame frame = Previewer(backend()).frame({{waterfall_of(image), pipeline}});
    QCOMPARE(std::ssize(frame.patches), patches);
    QCOMPARE(frame.panes.size(), 4);

    const Result exported = run(backend(), pipeline, {&image, 1});
    for (int plane = 0; plane < 3; ++plane) {
      const std::vector<float> shown = values_of(frame.panes[plane + 1].picture);
      std::vector<bool> matched(shown.size());
      for (std::size_t i = 0; i < exported.images.size(); ++i) {
        const Shape shape = exported.images[i].layout.shape;
        for (int sample = 0; sample < shape.samples(); ++sample) {
          const Point p{sample / shape.cols, sample % shape.cols};
          const Point home = exported.origins[i].locate(p, shape);
          if (!image.layout.shape.contains(home)) continue;
          const std::int64_t at = image.layout.shape.offset(home);
          if (shown[at] == exported.images[i].at(p, plane).real()) matched[at] = true;
        }
      }
      QCOMPARE(std::ranges::count(matched, false), 0);
    }
  }

  static void the_cache_never_shows_a_stale_result() {
    Random random(7);
    FrameRequest request{
        {waterfall_of(random_image(random, {90, 140}, true)), load_pipeline("default")}};
    Previewer kept(backend());
    const Range limits = kept.frame(request).panes[2].limits;
    for (const char* setting :
         {"deform.rotate.angle=20", "stretch.function=sqrt", "channels.log_max=1",
          "normalize.enabled=false", "patches.size=32", "deform.rotate.angle=0"}) {
      apply_setting(request.subject.pipeline, setting);
      const Frame frame = kept.frame(request);
      QCOMPARE(values_of(frame.panes[2].picture),
               values_of(Previewer(backend()).frame(request).panes[2].picture));
      QVERIFY(frame.panes[2].limits == limits);
    }
    ++request.limits_epoch;
    QVERIFY(kept.frame(request).panes[2].limits != limits);
  }

  static void a_lone_spike_survives_shrinking() {
    Image image(Layout{{3001, 2050}});
    std::ranges::fill(image.values, 1);
    image.set(image.layout.shape.offset({3000, 777}), 1000, true);
    const Frame frame =
        Previewer(backend()).frame({.subject = {waterfall_of(image)}, .pixels = {90, 120}});
    const Raster& raster = frame.panes[0].raster;
    QVERIFY(raster.grid.block == (Shape{32, 16}));
    const std::vector<Texel> texels =
        backend().download(raster.texels, raster.grid.blocks.samples());
    QCOMPARE(std::ranges::count(texels, 1, &Texel::tint), 1);
    QCOMPARE(texels[raster.grid.blocks.offset({3000 / 32, 777 / 16})].value, 3.F);
  }

  static void every_level_of_the_pyramid_is_that_of_the_samples() {
    Random random(8);
    const Image image = random_image(random, {700, 333}, false);
    const auto waterfall = waterfall_of(image);
    Previewer previewer(backend());
    for (const Downsampling downsampling : {Downsampling::maximum, Downsampling::mean}) {
      for (const Shape pixels :
           {Shape{300, 300}, Shape{100, 50}, Shape{20, 50}, Shape{8, 8}, Shape{300, 8}}) {
        const FrameRequest request{.subject = {.waterfall = waterfall,
                                               .display = {.downsampling = downsampling},
                                               .shows_repeats = true},
                                   .pixels = pixels};
        const Raster raster = previewer.frame(request).panes[1].raster;
        const Image expected =
            run_on(fmt::format("block_{}: {{factor: [{}, {}]}}",
                               downsampling == Downsampling::mean ? "mean" : "max",
                               raster.grid.block.rows, raster.grid.block.cols),
                   image);
        QVERIFY(raster.grid.blocks == expected.layout.shape);
        for (int i = 0;
             const Texel texel : backend().download(raster.texels, raster.grid.blocks.samples())) {
          QCOMPARE(texel.tint < 0, expected.masks[i] >= kInvalid);
          QCOMPARE(texel.value, expected.values[i++]);
        }
      }
    }
  }

  static void few_bits_shrink_by_their_mean() {
    for (const auto& [bits, downsampling] :
         {std::pair(2, Downsampling::mean), std::pair(8, Downsampling::maximum)}) {
      Waterfall waterfall = *waterfall_of(Image(Layout{{20, 30}}));
      waterfall.group.integers.bits = bits;
      QCOMPARE(Previewer(backend())
                   .frame({{std::make_shared<Waterfall>(waterfall)}})
                   .panes[0]
                   .downsampling,
               downsampling);
    }
  }

  static void of_an_enlargement_too_big_to_hold_the_chosen_patch_is_shown() {
    Random random(9);
    const Image image = random_image(random, {128, 128}, false);
    const Pipeline pipeline = pipeline_of("patches: {size: 32}, rescale: {shape: 512}");
    const FrameRequest request{{waterfall_of(image), pipeline, Page::channels, Point{40, 70}}};
    const Frame frame = Previewer(backend(), 10'000'000).frame(request);
    QVERIFY(frame.one_patch);
    QCOMPARE(backend().download(frame.panes[1].picture.values, 512 * 512),
             run(backend(), pipeline, {&image, 1}).images.at(6).values);
    QVERIFY(error_of([&] {
              Previewer(backend(), 1'000'000).frame(request);
            }).starts_with("Stage 2 (rescale): each of its images takes"));
  }

  static void a_pipeline_that_drops_everything_shows_blank_channels() {
    const Frame frame =
        Previewer(backend()).frame({{waterfall_of(Image(Layout{{20, 30}})),
                                     pipeline_of("keep: {unlabelled: drop}, channels")}});
    QCOMPARE(frame.panes.size(), 4);
    QVERIFY(frame.patches.empty());
    QVERIFY(!value_at(backend(), frame.panes[1].picture, {19, 29}));
  }
};

const bool kPreviewRegistered = register_suite<PreviewTest>("preview", Needs::device);

}  // namespace rfiscope::test::preview_test

#include "preview_test.moc"
