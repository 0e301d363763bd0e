// What `faults` only pretends. It takes the whole GPU and leaves CUDA unusable in its process, so
// it runs alone, or by its name after all others.

#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::wrecked_gpu_test {
namespace {

constexpr Simulation kLarge{.antennas = 2, .channels = 1024, .times = 1024};

/// Holds the GPU's memory, as another program might, but for about `spared` bytes.
class Hog {
 public:
  explicit Hog(std::int64_t spared) {
    const std::unique_ptr<Backend> sparing = make_backend(Device::cuda);
    const Buffer<std::byte> kept = sparing->allocate<std::byte>(spared);
    const std::unique_ptr<Backend> own = make_backend(Device::cuda);
    for (std::int64_t bytes = std::int64_t{1} << 33U; bytes >= kMegabyte;) {
      if (error_of([&] { held_.push_back(own->allocate<std::byte>(bytes)); }) != "no error")
        bytes /= 2;
    }
  }

 private:
  std::vector<Buffer<std::byte>> held_;
};

}  // namespace

class WreckedGpuTest : public QObject {
  Q_OBJECT

 private slots:
  static void initTestCase() {
    if (device() == Device::cpu) QSKIP("It needs a GPU.");
  }

  static void an_export_takes_smaller_batches_of_a_nearly_full_gpu() {
    const Scratch scratch;
    const Input input =
        input_of(scratch.simulate("many.uvh5", {.antennas = 8, .channels = 1024, .times = 512}));
    const auto exported = [&](const QString& name) {
      Driver driver(input);
      driver.wait_until_idle();
      driver.start_export(scratch.path(name), true);
      driver.wait_until_idle();
      return Exported(scratch.path(name)).images;
    };
    const std::vector<Image> expected = exported("roomy.h5");
    const Hog hog(400 * kMegabyte);
    QVERIFY(std::ssize(expected) * expected.front().layout.bytes() >
            make_backend(Device::cuda)->free_bytes());
    VERIFY_NO_FAULT(difference(exported("cramped.h5"), expected, {}));
  }

  static void the_windows_pool_gives_way_to_an_export() {
    const Hog hog(2000 * kMegabyte);
    const std::unique_ptr<Backend> window = make_backend(Device::cuda);
    const std::unique_ptr<Backend> running = make_backend(Device::cuda);
    const std::int64_t most = window->free_bytes() / 10 * 8;
    const auto use_and_free = [most](Backend& user) {
      return error_of([&] {
        user.fill(user.allocate<std::byte>(most).get(), 0, most);
        user.finish();
      });
    };
    QCOMPARE(use_and_free(*window), "no error");
    QVERIFY(make_backend(Device::cuda)->free_bytes() > most);  // An export that starts now.
    QCOMPARE(use_and_free(*window), "no error");
    QCOMPARE(use_and_free(*running), "no error");
  }

  static void a_full_gpu_is_told_of_and_serves_again_once_it_has_room() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", {.channels = 96, .times = 64})));
    driver.wait_until_idle();
    {
      const Hog hog(0);
      driver.workspace().open(input_of(scratch.simulate("large.uvh5", kLarge)));
      driver.wait_until_idle();
      QVERIFY2(driver.text_of("banner").contains("select less data or use --device cpu."),
               qPrintable(driver.text_of("banner")));
    }
    driver.workspace().open(input_of(scratch.path("small.uvh5")));
    driver.wait_until_idle();
    QVERIFY(driver.text_of("engine").startsWith("CUDA"));
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("shown.h5")));
  }

  static void after_an_illegal_address_the_window_goes_on_with_the_cpu() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", {.channels = 96, .times = 64})));
    driver.wait_until_idle();
    const Batch nowhere{.layout = {{8, 8}}, .count = 1};
    const Batch source = backend().allocate_batch(nowhere.layout, 1);
    backend().run(GatherJob{Source(source), {}, Planes(nowhere)});
    QVERIFY(error_of([] { backend().finish(); }).starts_with("CUDA failed"));

    driver.choose("stretch.function", "sqrt");
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("banner"),
             "CUDA failed (an illegal memory access was encountered), so the window goes on with "
             "the CPU until it is closed.");
    QVERIFY(driver.text_of("engine").startsWith("CPU"));
    keep_picture(driver.window(), "wrecked-gpu");
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("shown.h5")));
  }
};

const bool kWreckedGpuRegistered = register_suite<WreckedGpuTest>("wrecked_gpu", Needs::device);

}  // namespace rfiscope::test::wrecked_gpu_test

#include "wrecked_gpu_test.moc"
