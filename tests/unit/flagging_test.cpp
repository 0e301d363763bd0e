#include "primitives/flagging.h"

#include <fmt/ranges.h>

#include "analysis/score.h"
#include "analysis/strengths.h"
#include "config/pipeline_file.h"
#include "cpu/cpu_backend.h"
#include "formats/simulator/simulator.h"
#include "observation/observation.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::flagging_test {
namespace {

/// Window by window, as the method is defined.
std::vector<MaskBits> plain_sumthreshold(const std::vector<Level>& levels, Shape shape,
                                         const SumThresholdJob& job) {
  std::vector<MaskBits> mask(levels.size());
  const auto sweep = [&](int length, int limit, Point step) {
    const std::vector<MaskBits> before = mask;
    for (int sample = 0; sample < shape.samples(); ++sample) {
      const auto at = [&](int i) {
        return Point{sample / shape.cols + i * step.row, sample % shape.cols + i * step.col};
      };
      if (!shape.contains(at(length - 1))) continue;
      double sum = 0;
      double count = 0;
      for (int i = 0; i < length; ++i) {
        if (before[shape.offset(at(i))] != 0 || levels[shape.offset(at(i))] == kNoLevel) continue;
        sum += levels[shape.offset(at(i))];
        ++count;
      }
      if (count == 0 || (sum / count <= limit && sum / count >= -2 * limit)) continue;
      for (int i = 0; i < length; ++i)
        mask[shape.offset(at(i))] = levels[shape.offset(at(i))] != kNoLevel ? 1 : 0;
    }
  };
  for (int k = 0; k < 9; ++k) {
    if (1 << k <= job.longest.cols) sweep(1 << k, job.limits.at(k), {0, 1});
    if (1 << k <= job.longest.rows) sweep(1 << k, job.limits.at(k), {1, 0});
  }
  return mask;
}

/// Interval by interval, for eta = 1 / `whole`.
void plain_grow(Image& image, Point step, int whole) {
  const Image before = image;
  const Shape shape = image.layout.shape;
  for (int sample = 0; sample < shape.samples(); ++sample) {
    const auto at = [&](int i) {
      return Point{sample / shape.cols + i * step.row, sample % shape.cols + i * step.col};
    };
    for (int last = 0, valid = 0, clean = 0; shape.contains(at(last)); ++last) {
      valid += before.mask_bits(at(last)) < kInvalid ? 1 : 0;
      clean += before.mask_bits(at(last)) == 0 ? 1 : 0;
      for (int i = 0; i <= last && clean * whole <= valid; ++i) {
        if (image.mask_bits(at(i)) == 0) image.masks[shape.offset(at(i))] = kLabelled;
      }
    }
  }
}

std::vector<Image> simulated(const Simulation& simulation) {
  Observation observation(std::make_unique<Simulator>(simulation));
  const WaterfallGroup& group = observation.groups()[observation.first_to_show().group];
  std::vector<Image> images(simulation.pols);
  for (int pol = 0; Image & image : images) image = read_image(observation, group, pol++);
  return images;
}

Image quiet(Shape shape) {
  return simulated(
             {.antennas = 2, .channels = shape.rows, .times = shape.cols, .pols = 1, .amount = 0})
      .front();
}

double labelled_share(const Image& image) {
  return static_cast<double>(std::ranges::count(image.masks, kLabelled)) /
         static_cast<double>(image.masks.size());
}

Score score_of(const std::string& stages, std::vector<Image> images,
               const WaterfallInfo& info = {}) {
  std::vector<LabelInfo> label_info;
  for (Image& image : images)
    label_info.insert(label_info.end(), image.masks.begin(), image.masks.end());
  PipelineBatch batch = batch_of(backend(), images, info);
  batch.label_info = backend().upload(label_info);
  measure_strengths(batch);
  Score score;
  run_pipeline(pipeline_of(stages), batch, [&](PipelineBatch& result) { score.add(result); });
  return score;
}

}  // namespace

class FlaggingTest : public QObject {
  Q_OBJECT

 private slots:
  static void sweeps_mask_what_the_definition_does() {
    for (int seed = 0; const Shape shape : {Shape{1, 1}, Shape{3, 2300}, Shape{1300, 5},
                                            Shape{70, 90}, Shape{20, 600}}) {
      Random random(++seed);
      std::vector<Level> levels(shape.samples());
      for (int i = 0; Level & level : levels) {
        const int line = shape.rows > shape.cols ? i % shape.cols : i / shape.cols;
        const int place = shape.rows > shape.cols ? i / shape.cols : i % shape.cols;
        const double rfi = line % 3 == 1 && place % 700 > 300 - 7 * line
                               ? 50 * (1 + line % 4) * (line % 5 == 4 ? -1 : 1)
                               : 0;
        const double fate = random.uniform();
        level = fate < 0.02
                    ? kNoLevel
                    : static_cast<Level>(fate > 0.998 ? kHighestLevel
                                                      : 64 * random.complex_normal().real() + rfi);
        ++i;
      }
      const Buffer<Level> table = backend().upload(levels);
      const Buffer<MaskBits> mask = backend().allocate<MaskBits>(shape.samples());
      const SumThresholdJob job{{1, shape},
                                table.get(),
                                {384, 288, 216, 162, 121, 91, 68, 51, 38},
                                {seed == 4 ? 8 : 256, 256},
                                mask.get()};
      backend().run(job);
      QCOMPARE(backend().download(mask, shape.samples()), plain_sumthreshold(levels, shape, job));
    }
  }

  static void growing_labels_every_interval_that_is_full_enough() {
    for (int seed = 0; seed < 12; ++seed) {
      Random random(seed);
      Image image(Layout{{random.integer(1, 40), seed == 0 ? 300 : random.integer(1, 60)}});
      for (MaskBits& mask_bits : image.masks)
        mask_bits = (random.uniform() < 0.1 + 0.04 * seed ? kLabelled : 0) |
                    (random.uniform() < 0.1 ? kInvalid : 0);
      Image expected = image;
      plain_grow(expected, {0, 1}, 5);
      plain_grow(expected, {1, 0}, 4);
      VERIFY_NO_FAULT(difference(run_on("flag_grow: {eta: [0.25, 0.2]}", image), expected, {}));
    }
  }

  static void the_amplitude_method_finds_the_rfi_and_little_else() {
    Simulation simulation{
        .antennas = 2, .channels = 512, .times = 400, .seed = 11, .strengths = {3, 100}};
    const std::string strategy = "flag_sumthreshold: {sensitivity: 1.2, combine_pols: true}";
    const Score score = score_of(strategy, simulated(simulation), {.pols = 2});
    QVERIFY2(score.f1() > 0.9 && score.recall() > 0.95,
             fmt::format("{}", fmt::join(score.figures(), ", ")).c_str());
    simulation.amount = 0;
    QVERIFY(score_of(strategy, simulated(simulation), {.pols = 2}).false_flag_rate() < 0.005);
  }

  static void more_sensitivity_finds_more_of_the_rfi() {
    const std::vector<Image> images = simulated({.antennas = 2, .pols = 1});
    for (std::int64_t found = 0; const double sensitivity : {0.3, 1.0, 3.0}) {
      const Score score =
          score_of(fmt::format("flag_sumthreshold: {{sensitivity: {}}}", sensitivity), images);
      QVERIFY(std::exchange(found, score.hits) < score.hits);
    }
  }

  static void both_back_ends_agree_and_batches_change_nothing() {
    const std::vector<Image> images =
        simulated({.antennas = 2, .channels = 300, .times = 1100, .pols = 4, .seed = 3});
    const Pipeline pipeline =
        pipeline_of("inject, flag_sumthreshold: {combine_pols: true, combine: replace}, flag_grow");
    const WaterfallInfo info{.pols = 2, .scan_starts = {500, 501}};
    const Result ours = run(pipeline, batch_of(backend(), images, info));
    const auto cramped = make_backend(device());
    cramped->set_batch_bytes(20000);
    VERIFY_NO_FAULT(
        difference(run(pipeline, batch_of(*cramped, images, info)).images, ours.images, {}));
    QCOMPARE(ours.images[0].masks, ours.images[1].masks);
    QVERIFY(ours.images[1].masks != ours.images[2].masks);

    const auto cpu = make_cpu_backend();
    const Result theirs = run(pipeline, batch_of(*cpu, images, info));
    int unlike = 0;
    for (int i = 0; i < 4 * 330000; ++i)
      unlike += ours.images[i % 4].masks[i / 4] != theirs.images[i % 4].masks[i / 4] ? 1 : 0;
    qInfo("%d of 1320000 labels differ from the CPU's.", unlike);
    QVERIFY(unlike <= 1320);
  }

  static void invalid_samples_never_spread() {
    Image image = quiet({200, 300});
    for (int i = 0; i < 200 * 300; ++i) {
      if (i / 300 % 50 > 9 && (i % 300 < 100 || i % 300 > 180) && i % 17 != 0) continue;
      image.set(i, 1e30F, i % 2 == 0);
      image.masks[i] |= kInvalid;
    }
    QVERIFY(labelled_share(run_on("flag_sumthreshold, flag_grow", image)) < 0.002);
  }

  static void a_brighter_scan_is_not_wiped_out_data() {
    QTest::addColumn<int>("length");
    QTest::addColumn<bool>("known");
    QTest::addColumn<QString>("method");
    QTest::newRow("short, in the file's scans") << 10 << true << "amplitude";
    QTest::newRow("the same in residuals") << 10 << true << "residual";
    // In residuals, this is a long broadband burst.
    QTest::newRow("long, in no list of scans") << 60 << false << "amplitude";
  }

  static void a_brighter_scan_is_not_wiped_out() {
    QFETCH(const int, length);
    QFETCH(const bool, known);
    QFETCH(const QString, method);
    std::array image{quiet({256, 300})};
    for (int i = 0; i < 256 * 300; ++i) {
      if (Span{100, length}.contains(i % 300)) image[0].set(i, 5.F * image[0].at({0, i}), false);
    }
    image[0].set(128 * 300 + 105, 500, false);
    const WaterfallInfo info{.scan_starts =
                                 known ? std::vector{100, 100 + length} : std::vector<int>()};
    const Image result =
        run(pipeline_of("flag_sumthreshold: {method: " + method.toStdString() + "}"),
            batch_of(backend(), image, info))
            .images.at(0);
    QVERIFY(labelled_share(result) < 0.01);
    QCOMPARE(result.mask_bits({128, 105}), kLabelled);
  }

  static void the_unit_of_the_data_changes_nothing() {
    const Image image =
        simulated({.antennas = 2, .channels = 128, .times = 128, .pols = 1}).front();
    for (const float unit : {0x1p-90F, 0x1p100F}) {
      Image scaled = image;
      for (float& value : scaled.values) value *= unit;
      const char* stage = "flag_sumthreshold: {combine: replace}";
      QVERIFY(
          std::abs(labelled_share(run_on(stage, scaled)) / labelled_share(run_on(stage, image)) -
                   1) < 0.01);
    }
  }

  static void flagging_most_of_a_waterfall_draws_a_warning() {
    const std::array image{quiet({64, 64})};
    for (const auto& [stages, count] :
         {std::pair("flag_sumthreshold", 0), std::pair("flag_sumthreshold: {sensitivity: 20}", 1),
          std::pair("flag_mad: {sigma: 0.5}, flag_grow", 1)}) {
      std::vector<StageWarning> warnings;
      run_pipeline(
          pipeline_of(stages), batch_of(backend(), image), [](PipelineBatch&) {}, Fusion::on,
          &warnings);
      QCOMPARE(std::ssize(warnings), count);
      QVERIFY(count == 0 || warnings[0].sentence.find("more than half") != std::string::npos);
    }
  }

  static void injection_labels_exactly_what_it_changes_in_units_of_the_local_noise() {
    for (const bool complex : {true, false}) {
      Random random(5);
      Image image = noise_image(random, {{400, 600}, 1, complex});
      const auto sigma_at = [](std::int64_t sample) { return sample / 600 < 200 ? 0.01F : 30.F; };
      for (int i = 0; i < 400 * 600; ++i)
        image.set(i, i % 101 == 0 ? NAN : sigma_at(i) * (image.at({0, i}) + 50.F), false);
      const Image result = run_on("inject: {weakest: 8, strongest: 8, amount: 1}", image);
      std::vector<float> strengths;
      for (int i = 0; i < 400 * 600; ++i) {
        const float change = std::abs(result.at({0, i}) - image.at({0, i}));
        QCOMPARE(result.masks[i], change > 0 ? kLabelled : image.masks[i]);
        if (change > 0) strengths.push_back(change / sigma_at(i));
      }
      std::ranges::sort(strengths);
      QVERIFY(strengths.size() > 10000);
      for (const std::size_t tenths : {2, 7})
        QVERIFY(std::abs(strengths[strengths.size() * tenths / 10] / 8 - 1) < 0.08);
    }
  }

  static void injection_follows_the_seed() {
    const std::array image{quiet({128, 128})};
    Pipeline pipeline = pipeline_of("inject: {amount: 1}");
    const Result first = run(backend(), pipeline, image);
    VERIFY_NO_FAULT(difference(run(backend(), pipeline, image).images, first.images, {}));
    ++pipeline.seed;
    QVERIFY(run(backend(), pipeline, image).images[0].masks != first.images[0].masks);
  }

  static void the_score_counts_what_the_flaggers_alone_find() {
    Random random(6);
    Image image = noise_image(random, {{100, 100}});
    for (float& value : image.values) value += 100;
    for (int i = 0; i < 30; ++i) image.set(i * 301, i < 24 ? 130 : 100, i >= 4);
    const Score score = score_of("flag_mad: {sigma: 15}", {image});
    QCOMPARE((std::array{score.hits, score.misses, score.false_flags, score.clean}),
             (std::array<std::int64_t, 4>{20, 6, 4, 9970}));
    QCOMPARE(score.f1(), 0.8);
    QCOMPARE(score.iou(), 20.0 / 30);
    QCOMPARE(score.recalls(), (std::vector<std::string>{"1σ 0.00", "30σ 1.00"}));
  }
};

const bool kFlaggingRegistered = register_suite<FlaggingTest>("flagging", Needs::device);

}  // namespace rfiscope::test::flagging_test

#include "flagging_test.moc"
