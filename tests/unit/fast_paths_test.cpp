// Each fast path gives what the general path does, at the sizes where it is taken.

#include "cpu/cpu_backend.h"
#include "engine/run_stream.h"
#include "formats/simulator/simulator.h"
#include "primitives/detection.h"
#include "support/forwarding_backend.h"
#include "support/images.h"
#include "support/suite.h"

namespace rfiscope::test::fast_paths_test {
namespace {

std::vector<Image> random_images(Shape shape, bool complex = true, int count = 3) {
  Random random(shape.samples());
  std::vector<Image> images;
  images.reserve(count);
  for (int i = 0; i < count; ++i) images.push_back(random_image(random, shape, complex));
  return images;
}

std::vector<Image> images_of(PipelineBatch& batch) {
  std::vector<Image> images;
  images.reserve(batch.count());
  for (int i = 0; i < batch.count(); ++i) images.push_back(image_of(batch, i));
  return images;
}

/// Compares the back end under test with the CPU, where each stage takes a pass of its own.
std::string difference_from_unfused(const std::string& stages, std::span<const Image> inputs) {
  const Pipeline pipeline = pipeline_of(stages);
  const std::string fault =
      difference(run(backend(), pipeline, inputs).images,
                 run(*make_cpu_backend(), pipeline, inputs, Fusion::off).images, {2e-5, 2e-6});
  const Shape shape = inputs.front().layout.shape;
  return fault.empty() ? fault
                       : fmt::format("{} x {}, {}: {}", shape.rows, shape.cols, stages, fault);
}

/// The device under test, passing for a GPU.
class Remote final : public ForwardingBackend {
 public:
  Remote() : ForwardingBackend(make_backend(device())) {}
  bool uses_host_memory() const override { return false; }
};

}  // namespace

class FastPathsTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_median_found_on_the_way_is_the_very_same() {
    const Pipeline rest = pipeline_of("stretch: {function: sqrt}, channels");
    for (const Shape shape :
         {Shape{64, 64}, {128, 128}, {96, 200}, {127, 127}, {300, 520}, {1024, 1024}}) {
      for (const Quantile quantile : {Quantile{}, Quantile{.share = 0.9, .skip_zeros = true}}) {
        std::vector<Image> inputs = random_images(shape);
        std::ranges::fill(inputs[1].masks, kInvalid);
        std::ranges::fill(inputs[1].values, 0.F);
        PipelineBatch lazy = batch_of(backend(), inputs);
        PipelineBatch eager = lazy;
        lazy.pixels.divide_by_quantile(quantile);
        eager.pixels.map_amplitude({}, eager.pixels.quantile(quantile));
        VERIFY_NO_FAULT(difference(run(rest, lazy).images, run(rest, eager).images, {}));
      }
    }
  }

  static void a_warp_that_picks_from_pending_channels() {
    const std::string scaled = "channels: {gradient_scale: fixed}, ";
    for (const Shape shape : {Shape{256, 384}, {130, 301}}) {
      for (const char* mode : {"constant", "reflect"}) {
        for (const std::string& start : {scaled, std::string("channels, ")}) {
          VERIFY_NO_FAULT(difference_from_unfused(
              fmt::format("{}patches: {{size: [128, 100]}}, deform: {{order: 0, mode: {}, "
                          "steps: [rotate: {{angle: 31}}, translate: {{shift: [3, -7]}}]}}, keep, "
                          "standardize",
                          start, mode),
              random_images(shape)));
        }
      }
    }
  }

  static void rows_of_an_odd_width() {
    for (const Shape shape :
         {Shape{127, 127}, {50, 255}, {301, 1001}, {9, 97}, {9, 2101}, {4, 2101}}) {
      for (const bool complex : {true, false}) {
        const std::vector<Image> inputs = random_images(shape, complex);
        for (const char* stages : {"channels, standardize", "normalize, channels, augment",
                                   "channels, patches: {size: [9, 97]}"})
          VERIFY_NO_FAULT(difference_from_unfused(stages, inputs));
      }
    }
  }

  static void masks_are_counted_as_a_plain_loop_counts_them() {
    for (const Shape shape : {Shape{5, 3}, {128, 128}, {131, 77}, {600, 1000}}) {
      const std::vector<Image> inputs = random_images(shape);
      PipelineBatch batch = batch_of(backend(), inputs);
      const std::vector<MaskCounts> counts = batch.pixels.count_masks();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        QCOMPARE(counts[i].invalid, std::ranges::count_if(inputs[i].masks, [](MaskBits own) {
                   return own >= kInvalid;
                 }));
        QCOMPARE(counts[i].labelled, std::ranges::count(inputs[i].masks, kLabelled));
      }
    }
  }

  static void a_cube_s_masks_are_counted_in_all_its_slices() {
    Random random(1);
    Image cube = noise_image(random, {.shape = {5, 6}, .depth = 3});
    cube.masks.back() = kLabelled;
    QCOMPARE(batch_of(backend(), {&cube, 1}).pixels.count_masks().front().labelled, 1U);
  }

  static void labels_and_validity_are_parted_on_the_way() {
    for (const char* stages :
         {"amplitude", "channels", "channels, augment",
          "channels: {gradient_scale: fixed}, deform: {order: 0, steps: [rotate: {angle: 9}]}"}) {
      for (const Shape shape : {Shape{64, 64}, {127, 127}, {200, 200}}) {
        run_pipeline(pipeline_of(stages), batch_of(backend(), random_images(shape)),
                     [&](PipelineBatch& batch) {
                       PipelineBatch twin = batch;
                       const std::int64_t count = batch.count() * shape.samples();
                       const Batch target = backend().allocate_batch(batch.layout(), batch.count());
                       const auto valid = backend().allocate<std::uint8_t>(count);
                       batch.pixels.resolve_into(target, valid.get());
                       std::vector<MaskBits> joined = backend().download(target.masks, count);
                       for (int i = 0; const std::uint8_t own : backend().download(valid, count))
                         joined[i++] += (1 - own) * kInvalid;
                       QCOMPARE(joined, backend().download(twin.pixels.resolve().masks, count));
                     });
      }
    }
  }

  static void the_device_transposes_as_the_host_does() {
    Observation observation(std::make_unique<Simulator>(Simulation{3, 131, 70, 4}));
    const Edits none;
    Remote remote;
    WaterfallStream stream = stream_to(remote, {observation, none, {}}, ignore_progress);
    int waterfalls = 0;
    while (const std::optional<WaterfallBatch> next = stream.next()) {
      QVERIFY(next->spectra);
      PipelineBatch batch = start_batch(remote, *next);
      for (int i = 0; const Image& image : images_of(batch)) {
        VERIFY_NO_FAULT(
            difference(image, read_image(observation, next->group(i), next->id(i).pol), {}));
        ++i;
        ++waterfalls;
      }
    }
    QCOMPARE(waterfalls, 24);
  }

  static void runs_are_found_as_a_plain_scan_finds_them() {
    Random random(3);
    const Grid grid{2, {203, 333}};
    std::vector<Level> levels(grid.samples());
    std::vector<MaskBits> before(grid.samples());
    for (std::int64_t at = 0; at < grid.samples(); ++at) {
      // The evidence is near zero on average, so that leads carry far. Wide stripes are masked.
      levels[at] = static_cast<Level>(random.integer(0, 160));
      before[at] = at / 333 % 100 > 60 || at % 333 / 50 == 2 ? kInvalid : 0;
    }
    for (const bool along_rows : {true, false}) {
      std::vector<MaskBits> expected = before;
      RunsJob job{{grid, along_rows}, levels.data(), {-1.25F, 1, 0, 2}, 300, before.data()};
      for (int line = 0; line < job.lines.grid().samples(); ++line) {
        const auto at = [&](std::int64_t place) {
          return job.lines.start(line / job.lines.per_image(), line % job.lines.per_image()) +
                 place * job.lines.step();
        };
        std::vector<int> leads{job.first_lead()};
        for (int place = 0; place < job.lines.length(); ++place)
          leads.push_back(std::clamp(leads.back() + job.evidence_at(at(place)), -300, 300));
        for (int place = job.lines.length() - 1, lead = job.first_lead(); place >= 0; --place) {
          lead += job.evidence_at(at(place));
          if (leads[place] + lead > 0 && before[at(place)] == 0) expected[at(place)] = kLabelled;
          lead = std::clamp(lead, -300, 300);
        }
      }
      QVERIFY(std::ranges::count(expected, kLabelled) > 1000);
      const Buffer<Level> table = backend().upload(levels);
      const Buffer<MaskBits> mask = backend().upload(before);
      job.levels = table.get();
      job.mask = mask.get();
      backend().run(job);
      QVERIFY(backend().download(mask, grid.samples()) == expected);
    }
  }
};

const bool kFastPathsRegistered = register_suite<FastPathsTest>("fast_paths", Needs::device);

}  // namespace rfiscope::test::fast_paths_test

#include "fast_paths_test.moc"
