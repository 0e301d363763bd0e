// The sky fit and the flagging of its residuals, against plain formulas and against known noise.

#include <numeric>

#include "config/pipeline_file.h"
#include "cpu/cpu_backend.h"
#include "formats/simulator/simulator.h"
#include "primitives/fourier.h"
#include "primitives/sky_fit.h"
#include "residuals/curves.h"
#include "residuals/detection.h"
#include "stages/roles.h"
#include "support/forwarding_backend.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::residuals_test {
namespace {

constexpr auto kFlagger = "flag_sumthreshold: {method: residual, pool: false}";

/// For each sample, whether the best labelling that has it as RFI beats the best that has not.
std::vector<bool> plain_runs(const std::vector<int>& evidence, int cost) {
  const auto length = static_cast<int>(evidence.size());
  const auto best = [&](int fixed, int state) {
    std::array<int, 2> scores{0, -(cost * 7 / 10)};
    for (int i = 0; i < length; ++i) {
      if (i > 0)
        scores = {std::max(scores[0], scores[1] - cost), std::max(scores[1], scores[0] - cost)};
      scores[1] += evidence[i];
      if (i == fixed) scores[1 - state] = INT_MIN / 2;
    }
    return std::max(scores[0], scores[1] - cost * 7 / 10);
  };
  std::vector<bool> labels(length);
  for (int i = 0; i < length; ++i) labels[i] = best(i, 1) > best(i, 0);
  return labels;
}

class FftWatcher final : public ForwardingBackend {
 public:
  using ForwardingBackend::ForwardingBackend;

  bool saw_one() const { return saw_one_; }

  void execute(AnyJob job) override {
    if (job.as<FourierJob>() != nullptr || job.as<TransformLinesJob>() != nullptr) saw_one_ = true;
    ForwardingBackend::execute(job);
  }

 private:
  std::atomic<bool> saw_one_ = false;
};

/// A waterfall, and the noise of power 1 that went into it.
struct Scene {
  Image image;
  Image noise;
};

template <class Sample>
Scene scene_of(Shape shape, bool complex, const Sample& sample) {
  Scene scene{Image({shape, 1, complex}), Image({shape, 1, complex})};
  Random random(shape.samples());
  for (Point p; p.row < shape.rows; ++p.row) {
    for (p.col = 0; p.col < shape.cols; ++p.col) {
      const std::complex<float> draw = random.complex_normal();
      const std::complex<float> noise = complex ? draw / std::sqrt(2.F) : draw.real();
      scene.noise.set(shape.offset(p), noise, false);
      scene.image.set(shape.offset(p), sample(p, noise), false);
    }
  }
  return scene;
}

float bandpass_at(Point p) {
  return 1 + 0.4F * std::sin(static_cast<float>(p.row) / 50);
}

std::complex<float> sky_at(Point p) {
  const auto wave = [&](double amplitude, double delay, double rate) {
    return std::complex<float>(std::polar(amplitude, kTurn * (delay * p.row + rate * p.col)));
  };
  return wave(15, 0.013, 0.004) + wave(6, -0.03, 0.021) + wave(2, 0.05, -0.04);
}

Scene visibilities(Shape shape) {
  return scene_of(shape, true, [](Point p, std::complex<float> noise) {
    return bandpass_at(p) * (sky_at(p) + noise);
  });
}

/// The mean power by which a residual differs from the noise.
double error_power(const Image& residual, const Image& noise) {
  double sum = 0;
  for (std::size_t i = 0; i < noise.values.size(); ++i)
    sum += std::pow(residual.values[i] - noise.values[i], 2);
  return sum / static_cast<double>(noise.masks.size());
}

double labelled_in(const Image& image, Span rows, Span cols) {
  double labelled = 0;
  for (int i = 0; i < rows.count * cols.count; ++i)
    labelled +=
        image.mask_bits({rows.first + i / cols.count, cols.first + i % cols.count}) & kLabelled;
  return labelled / (rows.count * cols.count);
}

template <class Change>
void change_box(Image& image, Span rows, Span cols, const Change& change) {
  for (int i = 0; i < rows.count * cols.count; ++i) {
    const Point p{rows.first + i / cols.count, cols.first + i % cols.count};
    image.set(image.layout.shape.offset(p), change(image.at(p)), false);
  }
}

#define VERIFY_BELOW(value, limit)                                       \
  do {                                                                   \
    const double measured = (value);                                     \
    QVERIFY2(measured < (limit), qPrintable(QString::number(measured))); \
  } while (false)

}  // namespace

class ResidualsTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_stages_that_take_ffts_say_so() {
    Random random(1);
    const Image input = noise_image(random, {{64, 64}, 1, true});
    for (const char* stages : {"whiten", "fft", kFlagger, "flag_sumthreshold: {method: amplitude}",
                               "flag_mad", "normalize", "channels", "deform"}) {
      FftWatcher watcher(make_backend(device()));
      const Pipeline pipeline = pipeline_of(stages);
      run(watcher, pipeline, {&input, 1});
      QVERIFY2(watcher.saw_one() == takes_ffts(pipeline), stages);
    }
  }

  static void runs_are_those_of_the_best_labelling() {
    Random random(1);
    for (const Shape shape : {Shape{1, 90}, {70, 3}, {37, 131}}) {
      const Grid grid{2, shape};
      std::vector<Level> levels(grid.samples());
      std::vector<MaskBits> before(grid.samples());
      for (Level& level : levels) level = static_cast<Level>(random.integer(-150, 150));
      for (MaskBits& bits : before) bits = random.uniform() < 0.1 ? random.integer(1, 2) : 0;
      for (const bool rows : {true, false}) {
        const Lines lines{grid, rows};
        const auto table = backend().upload(levels);
        const auto mask = backend().upload(before);
        backend().run(RunsJob{lines, table.get(), {0, 1, 0, 2}, 200, mask.get()});
        const std::vector<MaskBits> after = backend().download(mask, grid.samples());
        for (int line = 0; line < 2 * lines.per_image(); ++line) {
          const auto at = [&](int i) {
            return lines.start(line / lines.per_image(), line % lines.per_image()) +
                   i * lines.step();
          };
          std::vector<int> evidence(lines.length());
          for (int i = 0; i < lines.length(); ++i)
            evidence[i] = before[at(i)] != 0 ? 0 : std::min<int>(levels[at(i)], 128);
          for (int i = 0; const bool labelled : plain_runs(evidence, 200)) {
            QCOMPARE(after[at(i)], before[at(i)] != 0 ? before[at(i)] : labelled ? kLabelled : 0);
            ++i;
          }
        }
      }
    }
  }

  static void a_running_median_is_the_median_of_each_window() {
    Random random(2);
    const auto curve =
        residuals::curve_of(200, [&](int) { return static_cast<float>(random.integer(0, 40)); });
    for (const int width : {3, 9, 31, 63}) {
      const residuals::Curve medians = residuals::running_median(curve, width);
      for (int first = 0; first + width <= 200; ++first) {
        std::vector window(curve.begin() + first, curve.begin() + first + width);
        std::ranges::sort(window);
        QCOMPARE(medians[first + width / 2], window[width / 2]);
      }
    }
  }

  static void whitening_visibilities_leaves_their_noise() {
    // The sky has 265 times the noise's power.
    // These shapes have bins of channels, one piece, and several pieces along each axis.
    for (const Shape shape : {Shape{1000, 2}, {300, 60}, {130, 1100}, {2500, 40}}) {
      const Scene scene = visibilities(shape);
      VERIFY_BELOW(error_power(run_on("whiten", scene.image), scene.noise),
                   shape.cols > 2 ? 0.06 : 0.2);
    }
  }

  static void whitening_total_power_leaves_its_noise() {
    const Scene scene = scene_of({200, 300}, false, [](Point p, std::complex<float> noise) {
      const double drift =
          3e-2 * std::sin(p.col / 70.0 + p.row / 90.0) + 4e-3 * std::sin(p.col * p.col);
      return bandpass_at(p) * static_cast<float>(1 + 0.02 * (p.row % 3) + drift) * (300.F + noise);
    });
    VERIFY_BELOW(error_power(run_on("whiten", scene.image), scene.noise), 0.06);
  }

  static void whitening_follows_weights_and_scans() {
    constexpr Shape kShape{200, 96};
    const auto weight_at = [](Point p) { return p.col % 7 == 0 || p.row % 11 == 0 ? 0.1F : 3.F; };
    const Scene scene = scene_of(kShape, true, [&](Point p, std::complex<float> noise) {
      const std::complex<float> scaled = noise / std::sqrt(weight_at(p));
      return p.col < 40 ? sky_at(p) + scaled : 5.F * (std::conj(sky_at(p)) + scaled);
    });
    std::vector<float> weights(kShape.samples());
    for (int i = 0; i < kShape.samples(); ++i)
      weights[i] = weight_at({i % kShape.rows, i / kShape.rows});
    PipelineBatch batch = batch_of(backend(), {&scene.image, 1}, {.scan_starts = {40}});
    batch.weights = backend().upload(weights);
    VERIFY_BELOW(error_power(run(pipeline_of("whiten"), batch).images.front(), scene.noise), 0.08);
  }

  static void labels_do_not_sway_whitening() {
    const Image plain = visibilities({100, 50}).image;
    Image labelled = plain;
    std::fill_n(labelled.masks.begin(), 3000, kLabelled);
    const Image whitened = run_on("whiten", labelled);
    QCOMPARE(whitened.values, run_on("whiten", plain).values);
    QCOMPARE(whitened.masks, labelled.masks);
  }

  static void faint_rfi_is_found_under_a_bright_sky() {
    Image image = visibilities({256, 200}).image;
    Random random(3);
    const auto add_faint = [&](std::complex<float> value) {
      return value + std::polar(1.7F, static_cast<float>(kTurn * random.uniform()));
    };
    change_box(image, {150, 1}, {0, 200}, add_faint);
    change_box(image, {160, 90}, {120, 1}, add_faint);
    const Image flagged = run_on(kFlagger, image);
    QVERIFY(labelled_in(flagged, {150, 1}, {0, 200}) > 0.9);
    QVERIFY(labelled_in(flagged, {160, 90}, {120, 1}) > 0.9);
    VERIFY_BELOW(labelled_in(flagged, {0, 145}, {0, 200}), 0.001);
  }

  static void wide_and_long_rfi_is_found() {
    for (const bool complex : {true, false}) {
      Image image = scene_of({256, 256}, complex, [&](Point, std::complex<float> noise) {
                      return noise + (complex ? 3.F : 50.F);
                    }).image;
      change_box(image, {100, 64}, {0, 256},
                 [](std::complex<float> value) { return value + 100.F; });
      change_box(image, {0, 256}, {100, 40},
                 [](std::complex<float> value) { return value * 100.F; });
      const Image flagged = run_on(kFlagger, image);
      QVERIFY(labelled_in(flagged, {100, 64}, {0, 256}) > 0.99);
      QVERIFY(labelled_in(flagged, {0, 256}, {100, 40}) > 0.99);
      VERIFY_BELOW(labelled_in(flagged, {0, 95}, {0, 95}), 0.005);
    }
  }

  static void what_labelled_samples_hold_changes_no_other_label() {
    Image image = visibilities({128, 128}).image;
    change_box(image, {30, 1}, {0, 128}, [](std::complex<float> value) { return value + 5.F; });
    Image garbage = image;
    change_box(garbage, {0, 128}, {0, 80},
               [](std::complex<float> value) { return value * value * 1e20F; });
    for (int i = 0; i < 128 * 128; ++i)
      image.masks[i] = garbage.masks[i] = i % 128 < 80 ? kLabelled : 0;
    const Image flagged = run_on(kFlagger, garbage);
    QCOMPARE(flagged.masks, run_on(kFlagger, image).masks);
    QCOMPARE(labelled_in(flagged, {30, 1}, {80, 48}), 1.0);
    VERIFY_BELOW(labelled_in(flagged, {40, 88}, {80, 48}), 0.01);
  }

  static void a_loud_scan_of_one_time_is_a_burst_but_a_bright_one_is_not() {
    Image image = scene_of({128, 40}, true, [](Point p, std::complex<float> noise) {
                    return p.col == 10 ? 30.F * noise : p.col == 30 ? 50.F + noise : noise;
                  }).image;
    WaterfallInfo info{.scan_starts = std::vector<int>(39)};
    std::iota(info.scan_starts.begin(), info.scan_starts.end(), 1);
    const Image flagged =
        run(pipeline_of(kFlagger), batch_of(backend(), {&image, 1}, info)).images.front();
    QVERIFY(labelled_in(flagged, {0, 128}, {10, 1}) > 0.95);
    VERIFY_BELOW(labelled_in(flagged, {0, 128}, {11, 29}), 0.005);
  }

  static void a_remembered_fit_serves_only_the_same_data() {
    Image image = visibilities({64, 64}).image;
    const PipelineBatch first = batch_of(backend(), {&image, 1});
    run(pipeline_of(kFlagger), first);
    change_box(image, {20, 1}, {33, 1}, [](std::complex<float> value) { return value + 50.F; });
    PipelineBatch second = batch_of(backend(), {&image, 1});
    second.fits = first.fits;
    QCOMPARE(run(pipeline_of(kFlagger), second).images.front().mask_bits({20, 33}), kLabelled);
  }

  static void odd_data_give_finite_residuals() {
    Random random(4);
    for (int trial = 0; trial < 40; ++trial) {
      Image image =
          random_image(random, {random.integer(1, 70), random.integer(1, trial % 2 == 0 ? 4 : 70)},
                       trial % 3 > 0);
      for (float& value : image.values) value *= std::array{1.F, 1e33F, 1e-36F, 0.F}.at(trial % 4);
      const Image whitened = run_on("whiten", image);
      QVERIFY(
          std::ranges::all_of(whitened.values, [](float value) { return std::isfinite(value); }));
    }
  }

  static void the_back_ends_agree_and_batches_change_nothing() {
    const std::unique_ptr<Backend> cpu = make_cpu_backend();
    double differing = 0;
    double samples = 0;
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
      Observation observation(
          std::make_unique<Simulator>(Simulation{2,
                                                 320,
                                                 std::array{2, 40, 300}.at(seed % 3),
                                                 4,
                                                 seed,
                                                 {1, 100},
                                                 1,
                                                 SceneRequest{.sources = 10}}));
      std::vector<Image> images(8);
      for (int i = 0; i < 8; ++i)
        images[i] = read_image(observation, observation.groups()[i / 4], i % 4);
      const Result together = run(backend(), pipeline_of(kFlagger), images);
      for (int i = 0; i < 8; ++i) {
        const Image alone = run(*cpu, pipeline_of(kFlagger), {&images[i], 1}).images.front();
        for (std::size_t at = 0; at < alone.masks.size(); ++at)
          differing += alone.masks[at] != together.images[i].masks[at] ? 1 : 0;
        samples += static_cast<double>(alone.masks.size());
      }
    }
    QVERIFY2(differing <= (backend().uses_host_memory() ? 0 : samples / 1000),
             qPrintable(QString::number(differing / samples)));
  }
};

const bool kResidualsRegistered = register_suite<ResidualsTest>("residuals", Needs::device);

}  // namespace rfiscope::test::residuals_test

#include "residuals_test.moc"
