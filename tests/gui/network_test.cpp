// Training in the window, and the Network page.

#include <QMessageBox>
#include <QPushButton>

#include <csignal>

#include "config/setting.h"
#include "gui/panels/training_plot.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::network_test {
namespace {

constexpr Simulation kLoud{.antennas = 2, .channels = 64, .times = 160, .strengths = {5, 100}};

void wait_for_networks(Driver& driver) {
  wait_for([&] { return !driver.window().network_jobs().busy(); }, "the network's job");
  driver.wait_until_idle();
}

void train_briefly(Driver& driver, bool compares) {
  driver.window().network_jobs().start_training(compares, {TrainingEffort::Size::tiny, 60, 1 << 15},
                                                Splitting::By::time);
  wait_for_networks(driver);
}

/// Returns the probabilities that the page shows.
std::vector<float> probabilities_of(Driver& driver) {
  const Picture& picture = driver.view().frame().panes.back().picture;
  std::vector<float> values(picture.shape.samples());
  driver.workspace().backend().peek(values.data(), picture.values.get(),
                                    values.size() * sizeof(float));
  return values;
}

std::vector<MaskBits> labels_in(const QString& path, WaterfallId id) {
  Observation observation(input_of(path));
  return read_image(observation, observation.groups()[id.group], id.pol).masks;
}

std::vector<int> network_processes() {
  std::vector<int> found;
  for (const QString& thread :
       QDir("/proc/self/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
    for (const QByteArray& child :
         contents_of("/proc/self/task/" + thread + "/children").split(' ')) {
      if (contents_of("/proc/" + child + "/cmdline").contains("network_process.py"))
        found.push_back(child.toInt());
    }
  }
  return found;
}

}  // namespace

class NetworkTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_trained_network_is_shown_scored_corrected_and_saved() {
    const Scratch scratch;
    const QString file = scratch.simulate("loud.uvh5", kLoud);
    Driver driver(input_of(file), "residual");
    driver.type("patches.size.0", "48");
    train_briefly(driver, false);
    QCOMPARE(driver.workspace().subject().page, Page::network);
    keep_picture(driver.window(), "network");

    // The strip's counts and the saved flags follow from the probabilities that are shown.
    driver.type("predictions", "0.7");
    const WaterfallId id = driver.workspace().chosen();
    const std::vector<float> shown = probabilities_of(driver);
    const std::vector<MaskBits> truth = labels_in(file, id);
    driver.answer_with_path(QKeySequence("Ctrl+Shift+S"), scratch.path("flags.h5"));
    driver.wait_until_idle();
    const std::vector<MaskBits> saved = labels_in(scratch.path("flags.h5"), id);
    Score expected;
    for (std::size_t at = 0; at < shown.size(); ++at) {
      const bool found = shown[at] >= 0.7;
      if (truth[at] == kLabelled) ++(found ? expected.hits : expected.misses);
      if (truth[at] == 0 && found) ++expected.false_flags;
      if (std::abs(shown[at] - 0.7) > 1e-2)
        QCOMPARE(saved[at] == kLabelled, found || truth[at] == kLabelled);
    }
    const Score score = driver.view().frame().score.value();
    QCOMPARE(std::tie(score.hits, score.misses, score.false_flags),
             std::tie(expected.hits, expected.misses, expected.false_flags));
    QVERIFY(score.f1() > 0.7);

    // A block that is painted on clean data becomes this waterfall's misses, and the worst.
    const Edits stroke =
        edits_for(*driver.workspace().observation(), driver.workspace().observation()->groups()[2],
                  1, std::array{Rectangle{{0, 60}}}, true, Edit::Reach::waterfall);
    driver.workspace().add_stroke(stroke, 0);
    driver.menu({"Network", "List where it differs from the labels"});
    wait_for_networks(driver);
    driver.click_row("disagreements", 0);
    QCOMPARE(driver.workspace().chosen(), WaterfallId(2, 1));
    QCOMPARE(driver.workspace().subject().page, Page::network);
    QVERIFY(driver.view().frame().score->misses > 60 * 160 / 2);
    QCOMPARE(column_of(driver, "disagreements", 0).front().toLongLong(),
             driver.view().frame().score->misses);

    driver.choose("stretch.function", "sqrt");
    QVERIFY(driver.text_of("source").startsWith("Not the pipeline"));
    driver.press(QKeySequence("Ctrl+Z"));
    driver.workspace().choose(id);

    driver.answer(
        [&] { driver.window().close(); },
        [](QWidget& box) { qobject_cast<QMessageBox*>(&box)->button(QMessageBox::No)->click(); });
    QVERIFY(driver.window().isVisible());
    driver.answer([&] { driver.menu({"Network", "Save the model…"}); },
                  [&](QWidget& dialog) { enter_path(dialog, scratch.path("model.pt2")); });
    wait_for_networks(driver);
    QVERIFY(!driver.window().network_jobs().unsaved());

    Driver other(input_of(file));
    other.drop(scratch.path("model.pt2"));
    wait_for_networks(other);
    QCOMPARE(other.workspace().subject().network->threshold, 0.7);
    const std::vector<float> reloaded = probabilities_of(other);
    QVERIFY(std::ranges::equal(shown, reloaded,
                               [](float a, float b) { return std::abs(a - b) < 1e-2; }));
    other.press(QKeySequence("Ctrl+Alt+C"));
    QVERIFY(run_copied_command(scratch));
  }

  static void a_crash_of_the_network_is_only_a_message() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("loud.uvh5", kLoud)));
    train_briefly(driver, false);
    const std::vector<int> processes = network_processes();
    QCOMPARE(processes.size(), 1);
    kill(processes.front(), SIGSEGV);
    driver.workspace().choose({0, 1});
    QTRY_VERIFY(driver.text_of("banner").contains("has ended (segmentation fault"));
    driver.open_page("Channels");
    QCOMPARE(driver.view().frame().subject.page, Page::channels);
  }

  static void train_draws_a_live_curve_and_can_be_cancelled() {
    Driver driver;
    driver.click("Train");
    const auto& plot = driver.control<gui::TrainingPlot>("training curve");
    wait_for([&] { return plot.points() > 0; }, "the training curve");
    QCOMPARE(driver.control<QPushButton>("start training").text(), "Cancel");
    driver.click("start training");
    wait_for_networks(driver);
    QVERIFY(!driver.workspace().subject().network);
    QCOMPARE(driver.control<QPushButton>("start training").text(), "Train");
    QTRY_VERIFY(network_processes().empty());
  }

  static void the_compare_page_trains_a_and_b() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("loud.uvh5", kLoud)), "residual");
    driver.open_page("Compare");
    driver.click("Train");
    QVERIFY(driver.text_of("banner").startsWith("A and B are the same"));
    Pipeline blind = driver.workspace().pipeline();
    apply_setting(blind, "channels.features=zero");
    driver.workspace().set_pipeline(blind);
    train_briefly(driver, true);
    driver.tab("panels", "Train");
    QVERIFY2(driver.text_of("training result").contains("B is worse than A"),
             qPrintable(driver.text_of("training result")));
    QCOMPARE(driver.workspace().subject().page, Page::compare);
  }

  static void the_chosen_python_is_kept_and_a_wrong_one_is_named() {
    const KeptPreferences kept;
    {
      Driver driver;
      driver.answer([&] { driver.menu({"Network", "Choose the Python…"}); },
                    [](QWidget& dialog) {
                      QTest::keyClicks(dialog.findChild<QLineEdit*>(), "/no/python");
                      QTest::keyClick(&dialog, Qt::Key_Return);
                    });
    }
    Driver driver;
    driver.click("Train");
    wait_for_networks(driver);
    QVERIFY(driver.text_of("banner").contains("'/no/python' cannot be started"));
  }
};

const bool kNetworkRegistered = register_suite<NetworkTest>("network", Needs::pytorch);

}  // namespace rfiscope::test::network_test

#include "network_test.moc"
