#include <QAbstractButton>
#include <QApplication>
#include <QDir>
#include <QFileInfo>
#include <QMessageBox>
#include <QProgressBar>
#include <QTableView>
#include <QTimer>
#include <QTreeView>

#include "config/pipeline_file.h"
#include "edit_array.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::files_test {
namespace {

constexpr Simulation kSmall{.antennas = 3, .channels = 48, .times = 20};

std::string shown(Driver& driver) {
  return driver.view().frame().subject.waterfall->name();
}

Shape shape_shown(Driver& driver) {
  return driver.view().frame().panes.at(0).picture.shape;
}

void click_baseline(Driver& driver, const QString& name) {
  auto& list = driver.control<QTableView>("baselines");
  const QModelIndex row =
      list.model()->match(list.model()->index(0, 0), Qt::DisplayRole, name).at(0);
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualRect(row).center());
  driver.settle();
}

}  // namespace

class FilesTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_file_opens_by_dialog_or_drop_on_a_cross_correlation() {
    const Scratch scratch;
    Driver driver;
    driver.answer_with_path(QKeySequence::Open, scratch.simulate("first.uvh5", kSmall));
    QVERIFY(shape_shown(driver) == (Shape{48, 20}));
    QCOMPARE(shown(driver), "0-1 XX");
    driver.drop(scratch.simulate("second one.uvh5", {2, 1, 1, 1}));
    QVERIFY(shape_shown(driver) == (Shape{1, 1}));
    QVERIFY(driver.window().windowTitle().startsWith("second one.uvh5"));
  }

  static void the_chosen_baseline_and_polarisation_are_shown() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    click_baseline(driver, "1-2");
    driver.choose("polarisation", "YY");
    QCOMPARE(shown(driver), "1-2 YY");
    driver.press(QKeySequence("Alt+Left"));
    QCOMPARE(shown(driver), "1-1 YY");
    driver.press(QKeySequence("Alt+Left"));
    QCOMPARE(shown(driver), "0-2 YY");
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("chosen.h5")));
  }

  static void a_bad_file_gets_a_sentence_and_changes_nothing() {
    const Scratch scratch;
    const QString good = scratch.simulate("good.uvh5", kSmall);
    Driver driver(input_of(good));
    driver.type("deform.rotate.angle", "15");
    const FrameSubject before = driver.view().frame().subject;
    for (const QString& bad : {scratch.write("cut.uvh5", contents_of(good).left(30'000)),
                               scratch.write("empty.uvh5", ""), scratch.path("missing.uvh5"),
                               scratch.write("typo.yaml", "stages:\n  - strech: {}\n")}) {
      driver.drop(bad);
      QVERIFY2(driver.text_of("banner").contains(bad), qPrintable(driver.text_of("banner")));
      QVERIFY(driver.view().frame().subject == before);
      QVERIFY(driver.workspace().pipeline() == before.pipeline);
    }
    driver.press(QKeySequence("Alt+Right"));
    QCOMPARE(shown(driver), "0-2 XX");
  }

  static void a_saved_pipeline_loads_again() {
    const Scratch scratch;
    Driver driver;
    driver.choose("stretch.function", "log10");
    driver.type("deform.rotate.angle", "-33.3");
    const Pipeline tuned = driver.workspace().pipeline();
    driver.answer_with_path(QKeySequence::Save, scratch.path("tuned"));
    QVERIFY(load_pipeline(scratch.path("tuned.yaml").toStdString()) == tuned);
    driver.pick("deform.more", "Remove");
    driver.answer_with_path(QKeySequence("Ctrl+Shift+O"), scratch.path("tuned.yaml"));
    QVERIFY(driver.view().frame().subject.pipeline == tuned);
    QCOMPARE(driver.control<QSlider>("deform.rotate.angle").value(), -33);
  }

  static void an_export_shows_progress_and_a_cancelled_one_leaves_no_dataset() {
    const Scratch scratch;
    Driver driver;
    driver.type("patches.size.0", "256");
    driver.click("patches.stride");
    driver.type("patches.stride.0", "16");  // Gigabytes, so that there is time to cancel.
    driver.start_export(scratch.path("large.h5"), true);
    QTRY_VERIFY(driver.window().findChild<QProgressBar*>("export progress")->isVisible());
    driver.click("cancel export");
    QTRY_VERIFY_WITH_TIMEOUT(!driver.window().jobs().exporter().busy(), 60'000);
    QCOMPARE(scratch.names(), QStringList());
    QVERIFY(driver.text_of("banner").startsWith("Cancelled"));
    QVERIFY(!driver.window().findChild<QProgressBar*>("export progress")->isVisible());
  }

  static void an_export_replaces_a_file_only_if_told_to() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const QString path = scratch.write("precious.h5", "precious");
    for (const auto reply : {QMessageBox::No, QMessageBox::Yes}) {
      QTimer watch;
      connect(&watch, &QTimer::timeout, [&, asked = false]() mutable {
        QWidget* dialog = QApplication::activeModalWidget();
        if (auto* question = qobject_cast<QMessageBox*>(dialog)) {
          QTest::mouseClick(question->button(reply), Qt::LeftButton);
          asked = true;
        } else if (asked && dialog != nullptr) {
          QTest::keyClick(dialog, Qt::Key_Escape);
        }
      });
      watch.start(10);
      driver.export_shown(path);
      QCOMPARE(contents_of(path) == "precious", reply == QMessageBox::No);
    }
    QCOMPARE(Exported(path).images.size(), 1);
  }

  static void a_real_observation_is_tuned_and_exported() {
    const QString path = qEnvironmentVariable("RFISCOPE_SAMPLES") + "/zen.2458116.30448.HH.uvh5";
    if (!QFileInfo::exists(path)) QSKIP("RFISCOPE_SAMPLES does not hold the HERA file.");
    const Scratch scratch;
    Driver driver(input_of(path));
    click_baseline(driver, "24-25");
    QCOMPARE(shown(driver), "24-25 XX");
    keep_picture(driver.window(), "hera");
    driver.choose("stretch.function", "sqrt");
    driver.choose("patches.small", "pad");
    for (const char* view : {"rows reversed", "transposed", "transposed and reversed"})
      driver.pick("augment.views", view);
    driver.export_shown(scratch.path("hera.h5"));
    const Exported exported(scratch.path("hera.h5"));
    QCOMPARE(exported.images.size(), 32);
    driver.press(QKeySequence("Ctrl+4"));
    for (int patch = 0; patch < 8; ++patch) {
      VERIFY_NO_FAULT(mismatch_with_augmentations(driver, exported, 4 * patch));
      driver.click("next patch");
    }
  }

  static void three_buttons_and_two_dialogs_go_from_a_file_to_flags_and_a_dataset() {
    const Scratch scratch;
    const QString path = scratch.simulate("night.uvh5", kSmall);
    edit_array<char>(path, "Data/flags",
                     [](std::vector<char>& flags) { std::ranges::fill(flags, 0); });

    Driver driver;
    driver.answer([&] { driver.click("Open…"); },
                  [&](QWidget& dialog) { enter_path(dialog, path); });
    driver.click("Find RFI");
    driver.answer([&] { driver.click("Export…"); },
                  [&](QWidget& dialog) {
                    dialog.findChild<QLineEdit*>("output")->setText(scratch.path("set.h5"));
                    QTest::keyClick(&dialog, Qt::Key_Return);
                  });
    driver.wait_until_idle();

    const Exported dataset(scratch.path("set.h5"));
    Observation flags(input_of(scratch.path("set.flags.h5")));

    QCOMPARE(dataset.images.size(), 12);
    const std::vector<MaskBits> saved = read_image(flags, flags.groups()[1], 0).masks;
    QCOMPARE(saved, dataset.images[2].masks);
    QVERIFY(std::ranges::count(saved, kLabelled) > 0);
  }

  static void open_takes_a_measurement_set_but_enters_a_plain_directory() {
    const Scratch scratch;
    QVERIFY(QDir(scratch.path(".")).mkpath("night/a.ms"));
    scratch.write("night/a.ms/table.dat", "damaged");
    for (const bool typed : {true, false}) {
      Driver driver;
      driver.answer(QKeySequence::Open, [&](QWidget& dialog) {
        enter_path(dialog, scratch.path("night"));
        QVERIFY(dialog.isVisible());
        const auto* list = dialog.findChild<QTreeView*>();
        QTRY_COMPARE(list->model()->rowCount(list->rootIndex()), 1);
        const QPoint entry =
            list->visualRect(list->model()->index(0, 0, list->rootIndex())).center();
        if (typed) return enter_path(dialog, "a.ms");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, entry);
        QTest::mouseDClick(list->viewport(), Qt::LeftButton, {}, entry);
        QTest::mouseRelease(list->viewport(), Qt::LeftButton, {}, entry);
      });
      // The reader of Measurement Sets has been given the directory.
      QVERIFY2(driver.text_of("banner").contains(scratch.path("night/a.ms")),
               qPrintable(driver.text_of("banner")));
    }
  }
};

const bool kFilesRegistered = register_suite<FilesTest>("files", Needs::device);

}  // namespace rfiscope::test::files_test

#include "files_test.moc"
