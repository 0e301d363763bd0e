#include "pixels.h"
#include "storage/hdf5/node.h"
#include "support/images.h"

namespace rfiscope::test::input_test {
namespace {

constexpr Simulation kSmall{.antennas = 4, .channels = 48, .times = 20};

const Waterfall& shown(Driver& driver) {
  return *driver.view().frame().subject.waterfall;
}

void fill_in(QWidget& dialog, const QString& option, const QString& text) {
  auto* box = dialog.findChild<QLineEdit*>(option);
  box->clear();
  QTest::keyClicks(box, text);
  QTest::keyClick(box, Qt::Key_Return);
}

}  // namespace

class InputTest : public QObject {
  Q_OBJECT

 private slots:
  static void an_unknown_hdf5_file_offers_its_arrays() {
    const Scratch scratch;
    PendingFile pending(scratch.path("plain.h5").toStdString(), IfExists::keep);
    auto file = hdf5::Node::create_file(pending);
    file.write("mask", std::vector{0, 0, 0, 0, 0, 1}, {2, 3});
    file.write("power", std::vector{1, 2, 3, 4, 5, 6}, {2, 3});
    file.close();
    pending.commit();

    Driver driver;
    QString offered;
    driver.answer([&] { driver.drop(scratch.path("plain.h5")); },
                  [&](QWidget& dialog) {
                    for (const char* option : {"--dataset", "--label-dataset"}) {
                      QTest::keyClick(dialog.findChild<QComboBox*>(option), Qt::Key_Down);
                    }
                    offered = dialog.findChild<QComboBox*>("--dataset")->currentText();
                    fill_in(dialog, "--axes", "time, freq");
                  });
    QCOMPARE(offered, "/power  (2, 3)");
    QCOMPARE(image_of(shown(driver)).values, (std::vector<float>{1, 4, 2, 5, 3, 6}));
    QCOMPARE(image_of(shown(driver)).masks, (std::vector<MaskBits>{0, 0, 0, 0, 0, kLabelled}));

    const Path edits = scratch.path("mine.yaml").toStdString();
    driver.answer([&] { driver.workspace().open(input_of(scratch.path("plain.h5")), edits); },
                  [](QWidget& dialog) { fill_in(dialog, "--axes", "time, freq"); });
    QVERIFY(driver.workspace().edits().chosen_file() == edits);
  }

  static void the_selection_can_be_changed_and_is_exported() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    QString complaint;
    driver.answer(QKeySequence("Ctrl+D"), [&](QWidget& dialog) {
      dialog.findChild<QLineEdit*>("--antenna")->setText("s3");
      fill_in(dialog, "--time", "soon");
      complaint = dialog.findChild<QLabel*>("problem")->text();
      keep_picture(dialog, "select");
      fill_in(dialog, "--time", "10-20s");
    });
    QVERIFY(complaint.startsWith("--time is 'soon'"));
    QCOMPARE(shown(driver).name(), "0-3 XX");
    QVERIFY(shown(driver).layout().shape == (Shape{48, 6}));
    driver.export_shown(scratch.path("part.h5"));
    QCOMPARE(Exported(scratch.path("part.h5")).origins.at(0).corner.col, 5);
  }

  static void files_that_stay_apart_are_explained() {
    const Scratch scratch;
    Driver driver({{scratch.simulate("a.uvh5", kSmall).toStdString(),
                    scratch.simulate("b.uvh5", {4, 50, 20}).toStdString()}});
    QVERIFY2(driver.text_of("banner").endsWith("because their channels differ."),
             qPrintable(driver.text_of("banner")));
  }

  static void neighbours_are_at_hand_without_the_file() {
    const Scratch scratch;
    const QString path = scratch.simulate("small.uvh5", kSmall);
    Driver driver(input_of(path));
    QVERIFY(QFile::remove(path));
    driver.press(QKeySequence("Alt+Right"));
    QCOMPARE(shown(driver).name(), "0-2 XX");
    QCOMPARE(driver.text_of("banner"), "");
    driver.press(QKeySequence("Alt+Right"));
    QVERIFY(driver.text_of("banner").endsWith("open it again."));
    QCOMPARE(shown(driver).name(), "0-2 XX");
    QCOMPARE(driver.workspace().chosen().group, 2);
  }

  static void stokes_parameters_and_exclusions_can_be_chosen() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.answer(QKeySequence("Ctrl+D"), [&](QWidget& dialog) {
      dialog.findChild<QLineEdit*>("--exclude-antenna")->setText("1");
      dialog.findChild<QLineEdit*>("--exclude-baseline")->setText("2-0");
      fill_in(dialog, "--stokes", "Q");
    });
    QCOMPARE(shown(driver).name(), "0-3 Q");
    QCOMPARE(driver.workspace().observation()->groups().size(), 5);
  }

  static void a_waterfall_beyond_the_memory_is_shown_whole_and_zooms_to_its_samples() {
    constexpr Shape kShape{64, 100'000};
    constexpr Point kSpike{40, 98'765};
    std::vector<float> values(kShape.samples(), 1);
    for (std::size_t i = 0; i < values.size(); i += 4) values[i] = 10;
    values[kShape.offset(kSpike)] = 1000;
    const Scratch scratch;
    Driver driver(scratch.write_array("long.npy", values, {kShape.rows, kShape.cols}), "raw",
                  200'000'000);
    const auto input_at = [&](Point sample) {
      const Frame& frame = driver.view().frame();
      return value_at(*frame.backend, frame.panes[0].picture, sample);
    };
    const Point beside{kSpike.row, kSpike.col + 1};
    QVERIFY(shown(driver).layout().shape.cols < kSpike.col);
    QVERIFY(driver.text_of("banner").contains("read in tiles"));
    QCOMPARE(driver.view().frame().share_drawn, 1);
    QVERIFY(driver.view().frame().panes[0].picture.shape == kShape);
    QCOMPARE(input_at(kSpike), 1000);
    QCOMPARE(input_at(beside), 1000);
    // No pixel shows less than 10 yet, but the colours must suit a zoom.
    QVERIFY(driver.view().frame().panes[0].limits.low < 1e-6);

    driver.view().set_viewport(Page::channels, {{0, 1}, {0.987, 0.988}});
    driver.settle();
    QCOMPARE(input_at(kSpike), 1000);
    QCOMPARE(input_at(beside), 1);
    driver.tab("pages", "Overview");
    QVERIFY(!driver.text_of("banner").contains("fit in memory"));
  }

  static void a_pipeline_that_needs_all_times_shows_as_many_as_fit() {
    const Scratch scratch;
    const QString pipeline = scratch.write("p.yaml", "stages: [fft: {axes: [time, frequency]}]");
    Driver driver(input_of(scratch.simulate("long.uvh5", {1, 256, 8192, 1})),
                  pipeline.toStdString(), 100'000'000);
    const Shape shape = shown(driver).layout().shape;
    QCOMPARE(shape.rows, 256);
    QVERIFY(shape.cols >= 128 && shape.cols < 8192);
    QVERIFY(driver.text_of("banner").contains("of 256 x 8192 samples fit in memory"));
  }

  static void one_time_or_one_channel_still_draws() {
    const Scratch scratch;
    for (const Simulation& simulation :
         {Simulation{2, 40, 1},
          Simulation{.antennas = 2, .channels = 1, .times = 40, .amount = 0}}) {
      const QString name = QString::number(simulation.times);
      Driver driver(input_of(scratch.simulate(name + ".uvh5", simulation)));
      VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path(name + ".h5")));
    }
  }

  /// tests/formats/test_measurement_set.py supplies the sets, since only python-casacore can make
  /// and lock them.
  static void a_measurement_set_open_twice_is_stepped_through_quickly() {
    const QString path = qEnvironmentVariable("RFISCOPE_TEST_SET");
    if (path.isEmpty()) QSKIP("RFISCOPE_TEST_SET is not set.");
    Driver first(input_of(path));
    Driver second(input_of(path + "/"));
    const auto count = static_cast<int>(first.workspace().observation()->groups().size());
    for (int step = 0; step < 300; ++step) {
      first.workspace().choose({step % count, 0});
      second.workspace().choose({(7 * step) % count, 1});
      if (step % 50 == 0) second.workspace().open(input_of(path));
      QTest::qWait(1);
    }
    for (Driver* driver : {&first, &second}) {
      driver->settle();
      driver->workspace().choose({count - 1, 1});
      driver->settle();
      QCOMPARE(driver->text_of("banner"), "");
    }
    Observation fresh(input_of(path));
    const Image expected = read_image(fresh, fresh.groups().back(), 1);
    QCOMPARE(image_of(shown(first)).values, expected.values);
    QCOMPARE(image_of(shown(second)).values, expected.values);
  }
};

const bool kInputRegistered = register_suite<InputTest>("input", Needs::device);

}  // namespace rfiscope::test::input_test

#include "input_test.moc"
