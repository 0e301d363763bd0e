#include <latch>

#include "pixels.h"
#include "support/forwarding_backend.h"

namespace rfiscope::test::faults_test {
namespace {

constexpr Simulation kSmall{.antennas = 2, .channels = 96, .times = 64};

enum class Health : std::uint8_t { sound, full, broken };

/// The tested device, passing for a GPU that can be made to fail as CUDA does: from then on.
class FrailGpu final : public ForwardingBackend {
 public:
  explicit FrailGpu(const std::atomic<Health>& health)
      : ForwardingBackend(make_backend(device())), health_(health) {}

  std::string name() const override { return "Frail"; }
  bool uses_host_memory() const override { return false; }

  Buffer<std::byte> allocate_bytes(std::size_t bytes) override {
    if (health_ == Health::full) throw Error("The GPU has no room.");
    return ForwardingBackend::allocate_bytes(bytes);
  }

 private:
  Backend& real() const override {
    if (health_ == Health::broken) throw GpuError("CUDA failed (on purpose)");
    return ForwardingBackend::real();
  }

  const std::atomic<Health>& health_;
};

struct FrailWindow {
  explicit FrailWindow(const Simulation& simulation = kSmall, std::int64_t memory = kDefaultMemory)
      : driver(input_of(scratch.simulate("small.uvh5", simulation)), "default", memory,
               [this] { return std::make_unique<FrailGpu>(health); }) {
    driver.wait_until_idle();
  }

  /// Whether what is drawn is what an export of the present pipeline gives.
  std::string mismatch() { return mismatch_with_export(driver, scratch.path("shown.h5")); }

  std::atomic<Health> health = Health::sound;
  Scratch scratch;
  Driver driver;
};

}  // namespace

class FaultsTest : public QObject {
  Q_OBJECT

 private slots:
  static void after_a_cuda_error_the_window_goes_on_with_the_cpu_data() {
    QTest::addColumn<bool>("computing");
    QTest::newRow("while computing") << true;
    QTest::newRow("under the cursor") << false;
  }

  static void after_a_cuda_error_the_window_goes_on_with_the_cpu() {
    const QFETCH(bool, computing);
    FrailWindow window;
    Driver& driver = window.driver;
    driver.choose("stretch.function", "sqrt");
    driver.wait_until_idle();
    const Pipeline tuned = driver.workspace().pipeline();
    QVERIFY(driver.text_of("engine").startsWith("Frail"));
    window.health = Health::broken;
    computing ? driver.type("patches.size.0", "40")
              : driver.hover(driver.view().figure().pane(1).center());
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("banner"),
             "CUDA failed (on purpose), so the window goes on with the CPU until it is closed.");
    QVERIFY(driver.text_of("engine").startsWith("CPU"));
    QVERIFY(!driver.text_of("engine").contains("interop"));
    keep_picture(driver.window(), "left-gpu");
    VERIFY_NO_FAULT(window.mismatch());
    if (computing) driver.press(QKeySequence::Undo);
    QVERIFY(driver.view().frame().subject.pipeline == tuned);
  }

  static void an_export_that_meets_a_cuda_error_can_be_started_again() {
    FrailWindow window;
    window.health = Health::broken;
    window.driver.window().jobs().start_export(
        {}, window.driver.workspace().pipeline(),
        {.output = window.scratch.path("all.h5").toStdString()});
    window.driver.wait_until_idle();
    QVERIFY(window.driver.text_of("banner").endsWith("start it again, and the CPU will do it."));
    QVERIFY(!window.scratch.names().contains("all.h5"));
    VERIFY_NO_FAULT(window.mismatch());
  }

  static void on_the_cpu_the_waterfall_is_cut_to_the_host_s_memory() {
    FrailWindow window({.antennas = 2, .channels = 512, .times = 512}, 100 * kMegabyte);
    const auto shown = [&] {
      return window.driver.view().frame().subject.waterfall->layout().shape;
    };
    QVERIFY(shown() == Shape(512, 512));
    window.health = Health::broken;
    window.driver.choose("stretch.function", "sqrt");
    window.driver.wait_until_idle();
    QVERIFY(shown().samples() < Shape(512, 512).samples());
    QVERIFY(window.driver.text_of("banner").contains("goes on with the CPU"));
    QVERIFY(window.driver.text_of("banner").contains("fit in memory"));
  }

  static void the_cpu_takes_over_although_the_file_is_gone() {
    FrailWindow window;
    QVERIFY(QFile::resize(window.scratch.path("small.uvh5"), 0));
    window.health = Health::broken;
    window.driver.choose("stretch.function", "sqrt");
    QCOMPARE(window.driver.view().frame().backend->name(), "CPU");
    QVERIFY(window.driver.view().frame().subject == window.driver.workspace().subject());
  }

  static void the_window_draws_with_the_cpu_until_the_gpu_has_started() {
    const Scratch scratch;
    const std::atomic<Health> health = Health::sound;
    std::latch started(1);
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)), "default", kDefaultMemory,
                  backends_on(Device::cpu));
    driver.workspace().start_gpu([&] { return started.wait(), DeviceChoice{Device::cuda}; },
                                 [&] { return std::make_unique<FrailGpu>(health); });
    Pipeline tuned = driver.workspace().pipeline();
    tuned.seed += 1;
    driver.workspace().set_pipeline(tuned);
    const bool drew =
        QTest::qWaitFor([&] { return driver.view().frame().subject.pipeline == tuned; });
    const QString meanwhile = driver.text_of("engine");
    started.count_down();
    driver.wait_until_idle();
    QVERIFY(drew && meanwhile.startsWith("CPU"));
    QVERIFY(driver.text_of("engine").startsWith("Frail"));
    QCOMPARE(driver.text_of("banner"), "");
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("shown.h5")));
  }

  static void a_gpu_that_fails_to_start_leaves_the_work_to_the_cpu() {
    Driver driver({}, "default", kDefaultMemory, backends_on(Device::cpu));
    driver.workspace().start_gpu(
        [] { return DeviceChoice{Device::cuda}; },
        []() -> std::unique_ptr<Backend> { throw Error("The GPU has no room."); });
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("banner"), "The CPU does the work. The GPU has no room.");
    QCOMPARE(driver.workspace().maker()()->name(), "CPU");
  }

  static void a_job_that_is_cancelled_as_it_ends_has_no_effect_but_every_save_runs() {
    using gui::Worker;
    for (const auto& [older, expected] : {std::pair(Worker::WhenReplaced::dropped, "c"),
                                          {Worker::WhenReplaced::completed, "abc"}}) {
      std::latch started(1);
      std::latch released(1);
      Worker worker(older);
      QString delivered;
      for (const char name : {'a', 'b', 'c'}) {
        worker.submit([&, name](const Progress&) -> Worker::Continuation {
          if (name == 'a') started.count_down(), released.wait();
          return [&, name] { delivered += name; };
        });
        if (name == 'a') started.wait();
      }
      released.count_down();
      QTRY_VERIFY(!worker.busy());
      QCOMPARE(delivered, expected);
    }
  }

  static void paths_that_the_system_refuses_are_told_of() {
    Driver driver;
    driver.drop("/" + QString(300, 'x'));
    driver.settle();
    QVERIFY(driver.text_of("banner").contains("too long"));
    driver.workspace().open({}, "/dev/null");
    driver.settle();
    QVERIFY(driver.text_of("banner").contains("/dev/null"));
  }

  static void files_that_arrive_late_close_the_export_dialog() {
    const Scratch scratch;
    Driver driver;
    driver.answer(QKeySequence("Ctrl+E"), [&](QWidget& dialog) {
      driver.workspace().open(input_of(scratch.simulate("late.uvh5", kSmall)));
      driver.settle();
      QVERIFY(!dialog.isVisible());
    });
  }

  static void a_full_gpu_is_told_of_and_kept() {
    FrailWindow window;
    window.health = Health::full;
    window.driver.choose("stretch.function", "sqrt");
    QCOMPARE(window.driver.text_of("banner"), "The GPU has no room.");
    window.health = Health::sound;
    window.driver.type("patches.size.0", "40");
    QVERIFY(window.driver.text_of("engine").startsWith("Frail"));
    VERIFY_NO_FAULT(window.mismatch());
  }
};

const bool kFaultsRegistered = register_suite<FaultsTest>("faults", Needs::device);

}  // namespace rfiscope::test::faults_test

#include "faults_test.moc"
