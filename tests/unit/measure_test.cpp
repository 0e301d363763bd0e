// Histograms, profiles, advice and the pages that rest on them, against plain loops.

#include "analysis/channel_limits.h"
#include "analysis/clipping.h"
#include "config/pipeline_file.h"
#include "preview/limits.h"
#include "preview/previewer.h"
#include "support/images.h"
#include "support/suite.h"
#include "workflows/fit.h"

namespace rfiscope::test::measure_test {
namespace {

using Of = Histogram::Of;

FrameSubject subject_of(const Image& image, const Pipeline& pipeline, Page page = Page::channels) {
  FrameSubject subject;
  subject.waterfall = waterfall_of(image);
  subject.pipeline = pipeline;
  subject.page = page;
  subject.display.histograms = subject.display.profiles = true;
  return subject;
}

/// Labelled samples are three times as strong.
Image with_rfi(Shape shape) {
  Random random(3);
  Image image = random_image(random, shape, true);
  for (std::size_t i = 0; i < image.values.size(); ++i)
    image.values[i] *= image.masks[i / 2] == kLabelled ? 3 : 1;
  return image;
}

std::vector<double> values_marked(std::span<const Image> images, int plane,
                                  std::optional<MaskBits> mask_bits = {}) {
  std::vector<double> values;
  for (const Image& image : images) {
    for (std::size_t i = 0; i < image.masks.size(); ++i) {
      if (image.masks[i] < kInvalid && image.masks[i] == mask_bits.value_or(image.masks[i]))
        values.push_back(image.values[plane * image.masks.size() + i]);
    }
  }
  std::ranges::sort(values);
  return values;
}

double share_of_pairs_won(const std::vector<double>& labelled, const std::vector<double>& clean) {
  double wins = 0;
  for (const double value : labelled) {
    const auto [first, end] = std::ranges::equal_range(clean, value);
    wins += static_cast<double>(first - clean.begin()) + static_cast<double>(end - first) / 2;
  }
  return wins / static_cast<double>(labelled.size() * clean.size());
}

QString idle_stages(const std::string& stages, const Image& image) {
  const Pipeline pipeline = pipeline_of(stages);
  IdleStages idle(pipeline, plan_waterfall(pipeline, image.layout, image.layout.shape));
  idle.examine(batch_of(backend(), {&image, 1}), ignore_progress);
  QStringList names;
  for (const StageWarning& notice : idle.warnings(""))
    names << QString::fromStdString(pipeline.stages[notice.stage].name);
  return names.join(' ');
}

}  // namespace

class MeasureTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_histogram_has_the_counts_of_a_plain_loop() {
    Random random(1);
    for (const Shape shape : {Shape{1, 1}, Shape{37, 53}, Shape{301, 517}}) {
      const std::array images{random_image(random, shape, false),
                              random_image(random, shape, false)};
      Histogram histogram({-1, 3});
      histogram.add(backend(), backend().upload_batch(images), 0);
      for (const Of which : {Of::clean, Of::labelled}) {
        std::vector<double> expected(Histogram::kBins);
        for (const double value : values_marked(images, 0, static_cast<MaskBits>(which))) {
          const double place = 1024.0 * static_cast<float>(value + 1);
          ++expected[place <= 0 ? 0 : 1 + static_cast<int>(std::min(place, 4096.0))];
        }
        for (int bin = 0; bin < Histogram::kBins; ++bin)
          QCOMPARE(histogram.count(which, bin), expected[bin]);
      }
    }
  }

  static void a_few_wild_values_do_not_hide_the_bulk() {
    Random random(2);
    Image image = noise_image(random, {{200, 200}});
    image.values[7] = 2.7e36F;
    image.values[9] = -FLT_MAX;
    const Batch uploaded = backend().upload_batch({&image, 1});
    const Histogram histogram = Histogram::of_bulk(backend(), {&uploaded, 1}, 0);
    const std::vector<double> sorted = values_marked({&image, 1}, 0);
    QCOMPARE(histogram.total(), 40000);
    QVERIFY(std::abs(histogram.quantile(0.84) - sorted[33600]) < 0.02);
  }

  static void the_census_is_that_of_the_exported_values() {
    const Image image = with_rfi({120, 150});
    const Pipeline pipeline = pipeline_of(
        "patches: {size: 30}, channels: {log_min: 1, log_max: 2, gradient_scale: fixed}, "
        "standardize");
    const std::vector<Image> exported = run(backend(), pipeline, {&image, 1}).images;
    const Frame frame = Previewer(backend()).frame({subject_of(image, pipeline)});
    for (int plane = 0; plane < 3; ++plane) {
      const PlaneStatistics& statistics = frame.plane_statistics.at(plane);
      const std::vector<double> all = values_marked(exported, plane);
      const double roc = share_of_pairs_won(values_marked(exported, plane, kLabelled),
                                            values_marked(exported, plane, 0));
      QVERIFY(std::abs(statistics.roc_area.value() - roc) < 1e-3);
      const double full = 1 / pipeline.stages[2]["std"].numbers[plane];
      QVERIFY(std::abs(statistics.used.value() -
                       (all[all.size() * 995 / 1000] - all[all.size() / 200]) / full) < 2e-3);
      QCOMPARE(statistics.draggable.has_value(), plane < 2);
    }
    std::array<double, 3> counts{};
    for (Point p; p.row < 120; ++p.row) {
      for (p.col = 0; p.col < 150; ++p.col) {
        const double log = std::log10(std::abs(image.at(p)));
        if (image.mask_bits(p) < kInvalid)
          ++counts.at(log < 1 && std::isfinite(log) ? 0 : log > 2 ? 1 : 2);
      }
    }
    const PlaneStatistics& statistics = frame.plane_statistics[1];
    const double valid = counts[0] + counts[1] + counts[2];
    QVERIFY(counts[0] > 100 && counts[1] > 100);
    QVERIFY(std::abs(statistics.clipped->low - counts[0] / valid) < 2e-4);
    QVERIFY(std::abs(statistics.clipped->high - counts[1] / valid) < 2e-4);
    QVERIFY(std::abs(statistics.histogram->share_below(1) -
                     statistics.histogram->share(Of::all, 0) - counts[0] / valid) < 1e-3);
  }

  static void a_dragged_limit_stays_in_order_and_keeps_its_kind_of_scale() {
    Image ramp(Layout{{1, 1001}});
    for (int i = 0; i <= 1000; ++i) ramp.values[i] = static_cast<float>(i) / 1000;
    const Batch uploaded = backend().upload_batch({&ramp, 1});
    const Histogram histogram = Histogram::of_bulk(backend(), {&uploaded, 1}, 0);
    const auto dragged = [&](const char* keys, bool upper, double to) {
      Stage stage = pipeline_of(fmt::format("channels: {{{}}}", keys)).stages.front();
      move_limit(stage, Feature::log_amplitude, histogram, upper, to);
      return stage;
    };
    QCOMPARE(dragged("log_min: -1.2345", true, 0.6).number("log_min"), -1.2345);
    QCOMPARE(dragged("floor: 0.1", false, -2).number("floor"), 0.01);
    QCOMPARE(dragged("floor: 0", false, -2).number("floor"), 0);
    const Stage crossed = dragged("", true, -20);
    QVERIFY(crossed.number("log_max") > crossed.number("log_min"));
    QVERIFY(std::abs(dragged("log_scale: percentile", true, 0.8).number("log_high_percentile") -
                     80) < 0.1);
    const Stage fixed = dragged("log_scale: minmax", true, 0.5);
    QVERIFY(fixed.word("log_scale") == "fixed" && fixed.number("log_min") == 0 &&
            fixed.number("log_max") == 0.5);
  }

  static void profiles_are_the_means_of_the_rows_and_columns_in_view() {
    const Image image = with_rfi({80, 1000});
    const Frame frame = Previewer(backend()).frame({.subject = subject_of(image, {}),
                                                    .viewport = {{0.25, 0.75}, {0.125, 1}},
                                                    .probe = {0, Point{30, 500}}});
    const auto log_mean = [&](Span rows, Span cols, MaskBits most) {
      double sum = 0;
      double count = 0;
      for (int i = 0; i < rows.count * cols.count; ++i) {
        const Point p{rows.first + i / cols.count, cols.first + i % cols.count};
        sum += image.mask_bits(p) <= most ? std::abs(image.at(p)) : 0;
        count += image.mask_bits(p) <= most ? 1 : 0;
      }
      return std::log10(sum / count);
    };
    const auto near = [](double a, double b) {
      return a == b || std::abs(a - b) < 1e-5 || (std::isnan(a) && std::isnan(b));
    };
    const auto& [pane, spectrum, time] = *frame.profiles;
    QVERIFY(spectrum.span == (Span{20, 40}) && time.span == (Span{125, 875}));
    for (int i = 0; i < 40; ++i) {
      QVERIFY(near(spectrum.all[i], log_mean({20 + i, 1}, time.span, kLabelled)));
      QVERIFY(near(spectrum.clean[i], log_mean({20 + i, 1}, time.span, 0)));
      QVERIFY(near(spectrum.at_cursor[i], log_mean({20 + i, 1}, {500, 1}, kLabelled)));
    }
    for (int i = 0; i < 875; ++i) {
      QVERIFY(near(time.clean[i], log_mean(spectrum.span, {125 + i, 1}, 0)));
      QVERIFY(near(time.at_cursor[i], log_mean({30, 1}, {125 + i, 1}, kLabelled)));
    }
  }

  static void zscale_follows_the_bulk_and_not_the_outliers() {
    std::vector<float> sorted(1000);
    for (int i = 0; i < 1000; ++i)
      sorted[i] = i < 20 ? -100.F : i >= 980 ? 100.F : static_cast<float>(i) / 1000;
    const Range limits = zscale(sorted);
    QVERIFY(std::abs(limits.low + 1.5) < 1e-3 && std::abs(limits.high - 2.5) < 1e-3);
  }

  static void stages_without_effect_are_found_data() {
    QTest::addColumn<QString>("idle");
    QTest::newRow("normalize, channels, patches: {size: 16}, standardize") << "";
    QTest::newRow("normalize, channels: {features: [phase]}") << "normalize";
    QTest::newRow("normalize: {skip_zeros: true}, normalize: {name: again, skip_zeros: true}")
        << "normalize again";
    QTest::newRow("stretch: {function: power, gamma: 1}") << "stretch";
    QTest::newRow("stretch: {function: none}, augment: {views: [0]}") << "";
    QTest::newRow("augment: {views: [1]}") << "";
    QTest::newRow("deform: {mode: wrap, order: 0, steps: [{translate: {shift: [0, 1]}}]}") << "";
    QTest::newRow("patches: {size: 999}") << "patches";
    QTest::newRow("keep: {max_labelled: 0.99}") << "keep";
    QTest::newRow("blank: {samples: [dead]}") << "blank";
    QTest::newRow("blank: {samples: [zeros]}") << "";
    QTest::newRow("flag_mad, blank: {samples: [labelled]}, flag_grow") << "flag_grow";
  }

  static void stages_without_effect_are_found() {
    QFETCH(const QString, idle);
    QCOMPARE(idle_stages(QTest::currentDataTag(), with_rfi({64, 48})), idle);
  }

  static void the_gallery_holds_the_exported_images_in_either_order() {
    const Image image = with_rfi({60, 60});
    const Pipeline pipeline = pipeline_of(
        "deform: {order: 0, copies: 2, steps: [{rotate: {angle: {min: -40, max: 40}}}]}, channels, "
        "patches: {size: 40, stride: 10}, augment: {views: [0, 3]}, standardize");
    FrameRequest request{subject_of(image, pipeline, Page::patches)};
    Result exported;
    request.subject.waterfall->run(backend(), {}, pipeline, [&](PipelineBatch& batch) {
      for (int i = 0; i < batch.count(); ++i) exported.images.push_back(image_of(batch, i));
    });
    QCOMPARE(exported.images.size(), 36);
    Previewer previewer(backend());
    for (const GalleryPage gallery_page :
         {GalleryPage{false, 0}, GalleryPage{false, 30}, GalleryPage{true, 0}}) {
      request.subject.gallery_page = gallery_page;
      const Frame frame = previewer.frame(request);
      QCOMPARE(frame.panes.size(), gallery_page.first == 0 ? 25 : 13);
      QCOMPARE(std::ranges::is_sorted(*frame.thumbnails, std::greater(), &Thumbnail::labelled),
               gallery_page.by_share);
      for (std::size_t pane = 1; pane < frame.panes.size(); ++pane) {
        const Thumbnail& thumbnail = frame.thumbnails->at(frame.first_thumbnail + pane - 1);
        const Image& expected = exported.images[thumbnail.index];
        QCOMPARE(backend().download(frame.panes[pane].picture.values, 1600),
                 std::vector(&expected.values[1600], &expected.values[3200]));
        QCOMPARE(thumbnail.labelled,
                 static_cast<double>(values_marked({&expected, 1}, 0, kLabelled).size()) /
                     static_cast<double>(values_marked({&expected, 1}, 0).size()));
        QVERIFY(thumbnail.view == thumbnail.index % 2 * 3 &&
                thumbnail.copy == thumbnail.index / 18);
      }
    }
  }

  static void a_comparison_subtracts_values_and_counts_labels() {
    const Image image = with_rfi({50, 70});
    FrameRequest request{subject_of(
        image,
        pipeline_of(
            "flag_mad: {combine: replace, sigma: 100}, stretch: {function: sqrt}, channels"),
        Page::compare)};
    request.subject.pinned = pipeline_of("channels: {features: [log_amplitude]}");
    const Image a = run(backend(), *request.subject.pinned, {&image, 1}).images[0];
    const Image b = run(backend(), request.subject.pipeline, {&image, 1}).images[0];
    const Frame frame = Previewer(backend()).frame(request);
    const std::vector<float> difference =
        backend().download(frame.panes.at(2).picture.values, 3500);
    std::array<int, 2> only{};
    for (int i = 0; i < 3500; ++i) {
      QCOMPARE(difference[i], b.values[3500 + i] - a.values[i]);
      if (a.masks[i] != b.masks[i] && a.masks[i] < kInvalid) ++only.at(b.masks[i]);
    }
    QVERIFY(only[0] > 0);
    QVERIFY(only[1] > 0);
    QCOMPARE(frame.panes.at(3).picture.heading,
             fmt::format("labels: {} only A (red), {} only B (amber)", only[0], only[1]));
  }

  static void a_fit_gives_mean_0_and_deviation_1_in_any_unit() {
    for (const float unit : {1e-6F, 1.F, 1e20F}) {
      Image image = with_rfi({150, 200});
      for (float& value : image.values) value *= unit;
      const PipelineRunner runner = [&](const Pipeline& pipeline, const BatchVisitor& sink,
                                        const Progress&) {
        run_pipeline(pipeline, batch_of(backend(), {&image, 1}), sink);
      };
      const Pipeline fitted =
          fit_pipeline(load_pipeline("sam-rfi"), runner, "", ignore_progress).pipeline;
      const std::vector<Image> exported = run(backend(), fitted, {&image, 1}).images;
      for (int plane = 0; plane < 3; ++plane) {
        Sums sums;
        for (const double value : values_marked(exported, plane))
          sums.add(static_cast<float>(value));
        QVERIFY(std::abs(sums.mean()) < 0.01 &&
                std::abs(sums.squares / static_cast<double>(sums.count) - 1) < 0.01);
      }
    }
  }
};

const bool kMeasureRegistered = register_suite<MeasureTest>("measure", Needs::device);

}  // namespace rfiscope::test::measure_test

#include "measure_test.moc"
