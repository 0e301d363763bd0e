// What the window remembers, asks, saves and copies, and what it endures.

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QMenuBar>
#include <QMessageBox>
#include <QProgressBar>
#include <QSignalSpy>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <QThread>

#include "config/pipeline_file.h"
#include "gui/bars/meter.h"
#include "gui/preferences.h"
#include "gui/state/data_directory.h"
#include "monkey/monkey.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::habits_test {
namespace {

constexpr Simulation kSmall{.antennas = 3, .channels = 96, .times = 64};

void close_and_answer(Driver& driver, QMessageBox::StandardButton button) {
  driver.answer([&] { driver.press(QKeySequence("Ctrl+Q")); },
                [&](QWidget& box) {
                  QTest::mouseClick(qobject_cast<QMessageBox*>(&box)->button(button),
                                    Qt::LeftButton);
                });
}

}  // namespace

class HabitsTest : public QObject {
  Q_OBJECT

 private slots:
  static void zoom_limits_and_pipeline_persist_while_the_arrow_keys_step() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.choose("stretch.function", "sqrt");
    const QPoint middle = driver.view().figure().pane(2).center();
    driver.turn_wheel(middle, 3);
    driver.drag(middle, middle + QPoint(20, 20), Qt::RightButton);
    const auto state = [&] {
      return std::tuple(driver.view().viewport(Page::channels), driver.view().figure().limits(2),
                        driver.view().frame().pipeline);
    };
    const auto before = state();
    for (const auto& [key, name] :
         {std::pair(Qt::Key_Right, "0-2 XX"), std::pair(Qt::Key_Down, "1-1 XX"),
          std::pair(Qt::Key_Left, "0-2 XX")}) {
      QTest::keyClick(&driver.view(), key);
      driver.settle();
      QCOMPARE(driver.view().frame().subject.waterfall->name(), name);
      QVERIFY(state() == before);
    }
  }

  static void the_layout_the_display_and_recent_files_are_remembered() {
    const Scratch scratch;
    const QString path = scratch.simulate("R&D é.uvh5", kSmall);
    {
      Driver driver(input_of(path));
      driver.window().resize(1400, 800);
      driver.choose("colours", "cubehelix");
      driver.click("Plots");
      driver.press(QKeySequence("Ctrl+Q"));
      QVERIFY(!driver.window().isVisible());
    }
    const KeptPreferences kept;
    Driver driver;
    QCOMPARE(driver.window().size(), QSize(1400, 800));
    QCOMPARE(driver.control<QComboBox>("colours").currentText(), "cubehelix");
    QVERIFY(driver.view().frame().profiles);
    driver.menu({"File", "Open recent", QString(path).remove('&')});
    QCOMPARE(driver.window().windowTitle(), "R&D é.uvh5 – rfiscope");
  }

  static void the_settings_of_each_release_are_understood() {
    for (const auto& release : std::filesystem::directory_iterator(data_path("releases"))) {
      const QString ours = QSettings("rfiscope", "rfiscope").fileName();
      QDir().mkpath(QFileInfo(ours).path());
      QFile::remove(ours);
      QVERIFY(QFile::copy((release.path() / "rfiscope.conf").c_str(), ours));
      QSettings("rfiscope", "rfiscope").sync();
      const KeptPreferences kept;
      Driver driver;
      QCOMPARE(driver.window().size(), QSize(1400, 800));
      QCOMPARE(driver.control<QComboBox>("colours").currentText(), "cubehelix");
      QVERIFY(gui::Preferences().theme() == gui::Theme::light);
      QCOMPARE(gui::Preferences().recent(), QList<QStringList>{{"/data/a é.uvh5"}});
    }
  }

  static void a_file_s_text_is_neither_markup_nor_a_command() {
    const Scratch scratch;
    const QString text = "<b>$(touch ran) `touch ran` it's";
    const QString path = scratch.simulate(text + ".uvh5", kSmall);
    scratch.write(text + ".uvh5.edits.yaml", "edits: [<b>]");
    Driver driver(input_of(path));
    driver.workspace().use_transmitters(
        scratch.write("t.csv", "name,low_mhz,high_mhz\n" + text.toUtf8() + ",0,999").toStdString());
    driver.hover(driver.view().figure().pane(0).center());
    driver.press(QKeySequence("Ctrl+P"));
    driver.press(QKeySequence("Ctrl+1"));
    driver.wait_until_idle();
    int quoting = 0;
    for (const QLabel* label : driver.window().findChildren<QLabel*>()) {
      if (!label->text().contains("<b>$")) continue;
      QCOMPARE(label->textFormat(), Qt::PlainText);
      ++quoting;
    }
    QVERIFY(quoting >= 2);
    const QString tip =
        driver.window().findChild<QTableWidget*>("worst channels")->item(0, 4)->toolTip();
    QCOMPARE(QTextDocumentFragment::fromHtml(tip).toPlainText(), text);

    driver.press(QKeySequence("Ctrl+Alt+E"));
    QVERIFY(run_copied_command(scratch));
    QVERIFY(scratch.names().contains("patches.h5") && !scratch.names().contains("ran"));
  }

  static void a_table_for_one_run_is_not_remembered() {
    const Scratch scratch;
    Driver driver;
    driver.workspace().use_transmitters(
        scratch.write("t.csv", "name,low_mhz,high_mhz\nFM,88,108").toStdString());
    QVERIFY(!gui::Preferences().transmitters());
    driver.press(QKeySequence("Ctrl+Alt+C"));
    QVERIFY(QGuiApplication::clipboard()->text().contains("t.csv"));
  }

  static void a_fault_of_a_pipeline_outlasts_the_opening_of_a_file() {
    const Scratch scratch;
    Driver driver;
    driver.window().findChild<gui::FileActions*>()->open_paths(
        {scratch.write("p.yaml", "stages: [strech]"), scratch.simulate("a.uvh5", kSmall)});
    driver.wait_until_idle();
    QVERIFY(driver.window().windowTitle().startsWith("a.uvh5"));
    QVERIFY(driver.text_of("banner").contains("did you mean 'stretch'"));
  }

  static void a_pipeline_that_no_session_can_keep_is_not_lost_unasked() {
    const Scratch scratch;
    Driver driver;
    driver.wait_until_idle();
    const QString sessions = gui::data_directory("sessions").c_str();
    QDir(sessions).removeRecursively();
    QFile in_the_way(sessions);
    QVERIFY(in_the_way.open(QIODevice::WriteOnly));
    const auto tidy = qScopeGuard([&] { in_the_way.remove(); });
    driver.choose("stretch.function", "sqrt");
    driver.wait_until_idle();
    QVERIFY(driver.text_of("offer").startsWith("This session is not being saved."));
    close_and_answer(driver, QMessageBox::Cancel);
    QVERIFY(driver.window().isVisible());
    driver.answer_with_path(QKeySequence("Ctrl+S"), scratch.path("tuned"));
    QVERIFY(load_pipeline(scratch.path("tuned.yaml").toStdString()) ==
            driver.workspace().pipeline());
    driver.choose("stretch.function", "asinh");
    close_and_answer(driver, QMessageBox::Discard);
    QVERIFY(!driver.window().isVisible());
  }

  static void the_keys_are_listed_and_none_has_two_meanings() {
    Driver driver;
    QString list;
    driver.answer(QKeySequence("F1"), [&](QWidget& dialog) {
      list = dialog.findChild<QTextBrowser*>()->toPlainText();
      keep_picture(dialog, "keys");
      QTest::keyClick(&dialog, Qt::Key_Escape);
    });
    QSet<QKeySequence> seen;
    for (const QAction* action : driver.window().findChildren<QAction*>()) {
      const QKeySequence keys = action->menu() != nullptr && action->associatedObjects().contains(
                                                                 driver.window().menuBar())
                                    ? QKeySequence::mnemonic(action->text())
                                    : action->shortcut();
      if (keys.isEmpty()) continue;
      QVERIFY2(!seen.contains(keys), qPrintable(keys.toString()));
      QVERIFY2(action->menu() != nullptr || list.contains(keys.toString()),
               qPrintable(keys.toString()));
      seen << keys;
    }
    QVERIFY(seen.size() > 30);
  }

  static void every_page_is_saved_as_the_figure_that_render_draws() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("it's $mall.uvh5", kSmall)));
    driver.press(QKeySequence("Ctrl+K"));
    driver.type("patches.size.0", "32");
    driver.type("deform.rotate.angle", "-12");
    driver.choose("colours", "magma");
    driver.choose("polarisation", "YY");
    driver.click("Bands");
    driver.turn_wheel(driver.view().figure().pane(0).center(), 2);
    // The last page needs a network, and has its own suite.
    for (int page = 1; page < std::ssize(kPages); ++page) {
      driver.press(QKeySequence(QString("Ctrl+%1").arg(page)));
      driver.wait_until_idle();
      driver.press(QKeySequence("Ctrl+L"));
      driver.answer_with_path(QKeySequence("Ctrl+Shift+E"),
                              scratch.path(QString("page%1").arg(page)));
      driver.wait_until_idle();
      const QImage saved(scratch.path(QString("page%1.png").arg(page)));
      driver.press(QKeySequence("Ctrl+Alt+C"));
      QFile::remove(scratch.path("figure.png"));
      QVERIFY(run_copied_command(scratch));
      const QImage rendered(scratch.path("figure.png"));
      QCOMPARE(saved.size(), 2 * rendered.size());

      // The fonts may differ, and with them the margins; the colours inside the panes may not.
      const auto mean_colour = [](const QImage& image) {
        std::array<double, 4> sums{};
        for (int i = 0; i < image.width() * image.height(); ++i) {
          const QColor colour = image.pixelColor(i % image.width(), i / image.width());
          if (colour.hsvSaturation() > 60)
            sums = {sums[0] + colour.red(), sums[1] + colour.green(), sums[2] + colour.blue(),
                    sums[3] + 1};
        }
        return qRgb(qRound(sums[0] / sums[3]), qRound(sums[1] / sums[3]),
                    qRound(sums[2] / sums[3]));
      };
      QVERIFY2(distance(mean_colour(saved), mean_colour(rendered)) < 6, kPages.at(page - 1));
    }
    driver.answer_with_path(QKeySequence("Ctrl+Shift+E"), scratch.path("page.pdf"));
    driver.wait_until_idle();
    QVERIFY(contents_of(scratch.path("page.pdf")).startsWith("%PDF"));
    driver.press(QKeySequence("Ctrl+Shift+C"));
    driver.wait_until_idle();
    QCOMPARE(QGuiApplication::clipboard()->image().size(), 2 * driver.view().size());
  }

  static void the_copied_command_exports_what_the_window_does() {
    const Scratch scratch;
    Input input = input_of(scratch.simulate("a 'b'.uvh5", kSmall));
    input.selection.freq = "120-180";
    Driver driver(input);
    driver.type("deform.translate.shift.0", "-7");
    driver.press(QKeySequence("Ctrl+P"));
    driver.click(driver.view().figure().pane(0).center());
    for (const bool restructured : {false, true}) {
      if (restructured) driver.pick("add", "Flag outliers");
      driver.press(QKeySequence("Ctrl+Alt+E"));
      QCOMPARE(
          QGuiApplication::clipboard()->text().contains("--set 'deform.translate.shift=[-7, 0]'"),
          !restructured);
      QVERIFY(run_copied_command(scratch));
      driver.start_export(scratch.path("window.h5"), true);
      driver.wait_until_idle();
      VERIFY_NO_FAULT(difference(Exported(scratch.path("patches.h5")).images,
                                 Exported(scratch.path("window.h5")).images, {}));
      for (const char* name : {"patches.h5", "window.h5"}) QFile::remove(scratch.path(name));
    }
  }

  static void a_long_job_shows_its_progress_and_can_be_cancelled() {
    Driver driver;
    gui::Worker& fitter = driver.window().jobs().fitter();
    fitter.submit([](const Progress& progress) -> gui::Worker::Continuation {
      for (double share = 0;; share = std::fmod(share + 0.01, 1)) {
        progress(share);
        QThread::msleep(5);
      }
    });
    const auto* bar = driver.window().findChild<QProgressBar*>("fit progress");
    QTRY_VERIFY(bar->isVisible() && bar->value() > 0);
    driver.click("cancel fit");
    QTRY_VERIFY(!fitter.busy() && !bar->isVisible());
    QVERIFY(driver.text_of("banner").startsWith("Cancelled"));
  }

  static void a_flood_of_progress_is_drawn_once() {
    gui::Meter meter("job", "Working");
    const auto* bar = meter.findChild<QProgressBar*>();
    meter.start();
    QTRY_VERIFY(meter.isVisible());
    const QSignalSpy values(bar, &QProgressBar::valueChanged);
    for (int percent = 1; percent < 100; ++percent) meter.set_percent(percent);
    QTRY_COMPARE(bar->value(), 99);
    QCOMPARE(values.size(), 1);
  }

  static void after_random_clicks_the_window_still_follows_its_state() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    Monkey(driver.window(), driver.workspace(), 1).play([left = 300](const QString&) mutable {
      return --left <= 0;
    });
    gui::apply_theme(gui::Theme::dark);
    driver.workspace().replace_pipeline(load_pipeline("default"));
    driver.workspace().open(input_of(scratch.simulate("other.uvh5", kSmall)));
    driver.workspace().change_request([](FrameRequest& request) {
      request.subject.page = Page::channels;
      request.subject.display = {};
      request.subject.until.reset();
      request.subject.shows_repeats = true;
    });
    driver.wait_until_idle();
    QVERIFY(driver.view().frame().subject == driver.workspace().subject());
    QCOMPARE(driver.view().figure().pane_count(), 4);
  }
};

const bool kHabitsRegistered = register_suite<HabitsTest>("habits", Needs::device);

}  // namespace rfiscope::test::habits_test

#include "habits_test.moc"
