// Random pipelines give one result, however the engine divides and fuses their work.

#include "config/pipeline_file.h"
#include "core/threads.h"
#include "cpu/cpu_backend.h"
#include "engine/plan.h"
#include "support/images.h"
#include "support/random_stages.h"
#include "support/suite.h"

namespace rfiscope::test::fusion_test {
namespace {

constexpr int kTrials = 400;

struct RandomCase {
  Pipeline pipeline;
  std::vector<Image> inputs;

  explicit RandomCase(int seed) {
    Random random(seed);
    const Shape shape{random.integer(8, 70), random.integer(8, 70)};
    const bool complex = random.uniform() < 0.7;
    for (int i = 0; i < 3; ++i) inputs.push_back(random_image(random, shape, complex));
    do {
      pipeline = pipeline_of(random_stages(random));
    } while (plan().images > 300);
  }

  Plan plan() const { return plan_waterfall(pipeline, inputs[0].layout, inputs[0].layout.shape); }

  std::string compare(const Result& actual, const Result& expected, Tolerance tolerance) const {
    std::string fault = difference(actual.images, expected.images, tolerance);
    if (fault.empty() && actual.origins != expected.origins) fault = "The origins differ.";
    return fault.empty() ? fault : fault + "\n" + to_yaml(pipeline);
  }
};

}  // namespace

class FusionTest : public QObject {
  Q_OBJECT

 private slots:
  static void fused_equals_unfused_on_the_cpu() {
    const auto cpu = make_cpu_backend();
    for (int seed = 0; seed < kTrials; ++seed) {
      const RandomCase trial(seed);
      VERIFY_NO_FAULT(trial.compare(run(backend(), trial.pipeline, trial.inputs),
                                    run(*cpu, trial.pipeline, trial.inputs, Fusion::off),
                                    {2e-5, 2e-6}));
    }
  }

  static void batch_size_changes_no_bit() {
    for (int seed = 0; seed < kTrials; seed += 2) {
      const RandomCase trial(seed);
      const auto cramped = make_backend(device());
      cramped->set_batch_bytes(20000);
      VERIFY_NO_FAULT(trial.compare(run(*cramped, trial.pipeline, trial.inputs),
                                    run(backend(), trial.pipeline, trial.inputs), {}));
    }
  }

  static void thread_count_changes_no_bit() {
    Random random(4);
    const std::array input{random_image(random, {700, 600}, true)};
    const int usual = thread_count();
    for (const char* preset : {"default", "rfi-toolbox-real"}) {
      set_thread_count(1);
      const Result alone = run(backend(), load_pipeline(preset), input);
      set_thread_count(5);
      VERIFY_NO_FAULT(
          difference(run(backend(), load_pipeline(preset), input).images, alone.images, {}));
    }
    set_thread_count(usual);
  }

  static void the_plan_foretells_the_result() {
    for (int seed = 0; seed < kTrials; ++seed) {
      const RandomCase trial(seed);
      const Plan plan = trial.plan();
      const Result result = run(backend(), trial.pipeline, std::span(trial.inputs).first(1));
      const auto count = std::ssize(result.images);
      QVERIFY(plan.state.may_drop ? count <= plan.images : count == plan.images);
      for (const Image& image : result.images)
        QCOMPARE(std::ranges::count(plan.layouts, image.layout), 1);
    }
  }

  static void an_origin_locates_its_patch() {
    Random random(5);
    const std::array input{random_image(random, {45, 70}, true)};
    const Result result =
        run(backend(), pipeline_of("augment, patches: {size: [20, 16]}, augment: {views: [0, 3]}"),
            input);
    QVERIFY(result.images.size() > 100);
    for (std::size_t i = 0; i < result.images.size(); ++i) {
      const Image& patch = result.images[i];
      for (const Point p : {Point{0, 0}, Point{3, 11}, Point{15, 2}}) {
        QCOMPARE(patch.at(p), input[0].at(result.origins[i].locate(p, patch.layout.shape)));
      }
    }
  }

  static void an_order_that_cannot_work_names_its_stage_data() {
    QTest::addColumn<QString>("sentence");
    QTest::newRow("standardize") << "Stage 1 (standardize): it needs real images";
    QTest::newRow("channels, normalize") << "Stage 2 (normalize): it works on amplitudes";
    QTest::newRow("channels, channels") << "Stage 2 (channels): the images are channels already";
    QTest::newRow("amplitude, standardize") << "Stage 2 (standardize): mean has 3 values";
    QTest::newRow("channels: {log_min: 5}") << "Stage 1 (channels): log_min (5) must be less";
    QTest::newRow("augment, normalize: {method: bandpass}")
        << "Stage 2 (normalize): bandpass needs";
    QTest::newRow("patches: {size: 1e6, small: pad}") << "Stage 1 (patches): its images would be";
    QTest::newRow("block_max")
        << "Stage 1 (block_max): complex samples have no maximum; put amplitude";
    QTest::newRow("downsize: {shape: 20}") << "Stage 1 (downsize): halving 64 x 64 never gives 20 "
                                              "x 20; choose a shape such as 32 x 32,";
    QTest::newRow("amplitude, rescale: {shape: 1e6}") << "Stage 2 (rescale): its images would be";
    QTest::newRow("fft: {kind: r2c}") << "Stage 1 (fft): r2c needs real images; put amplitude";
    QTest::newRow("fft: {kind: c2r, length: 64}")
        << "Stage 1 (fft): length is 64, but 64 bins come from 126 or 127";
    QTest::newRow("fft: {axes: [pol]}")
        << "Stage 1 (fft): axes has 'pol', but the images' axes are frequency and time";
    QTest::newRow("fft: {axes: [time, 1]}") << "Stage 1 (fft): axes names the time axis twice";
    QTest::newRow("fft: {axis_labels: [a, b]}") << "Stage 1 (fft): axis_labels has 2 labels for 1";
    QTest::newRow("patches: {size: 8}, flag_sumthreshold: {combine_pols: true}")
        << "Stage 2 (flag_sumthreshold): combine_pols needs whole";
    QTest::newRow("augment, fft") << "Stage 2 (fft): it needs channels in rows";
    QTest::newRow("deform: {steps: [translate: {shift: [1, 2, 3]}]}")
        << "Stage 1 (deform): translate.shift has 3 values";
    QTest::newRow("deform: {steps: [rotate: {angle: {min: 0, max: 9}, reshape: true}]}")
        << "Stage 1 (deform): rotate would give each copy its own shape";
  }

  static void an_order_that_cannot_work_names_its_stage() {
    QFETCH(const QString, sentence);
    const std::string said = error_of([] {
      plan_waterfall(pipeline_of(QTest::currentDataTag()), {{64, 64}, 1, true}, {64, 64});
    });
    QVERIFY2(said.starts_with(sentence.toStdString()), said.c_str());
  }
};

const bool kFusionRegistered = register_suite<FusionTest>("fusion", Needs::device);

}  // namespace rfiscope::test::fusion_test

#include "fusion_test.moc"
