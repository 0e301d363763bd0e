// Histograms, fitting, warnings, undo and comparison in the window.

#include <QApplication>
#include <QPlainTextEdit>

#include "config/pipeline_file.h"
#include "gui/figure/histogram_plots.h"
#include "pixels.h"

namespace rfiscope::test::tuning_test {
namespace {

constexpr Simulation kSmall{.antennas = 2, .channels = 96, .times = 64};
constexpr Shape kShape{96, 64};

double number_of(Driver& driver, const QString& key) {
  return driver.control<QLineEdit>(key).text().toDouble();
}

/// Drags a histogram's limit to a value on its axis.
void drag_limit(Driver& driver, int plot, bool upper, double value) {
  const gui::Figure figure = driver.view().figure();
  const QRect rect = figure.plot(plot);
  const double x = rect.left() + rect.width() * histogram_axis(figure, plot).share_of(value);
  driver.drag({qRound(limit_x(figure, plot, upper).value()), rect.center().y()},
              {qRound(x), rect.center().y()});
}

}  // namespace

class TuningTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_histogram_s_limits_edit_the_pipeline_a_drag_at_a_time() {
    Driver driver;
    const double clipped = driver.view().frame().plane_statistics[1].clipped->high;
    drag_limit(driver, 1, true, 0.5);
    QVERIFY(std::abs(number_of(driver, "channels.log_max") - 0.5) < 0.05);
    QVERIFY(driver.view().frame().plane_statistics[1].clipped->high > clipped + 0.01);
    drag_limit(driver, 1, false, -2);
    QVERIFY(std::abs(std::log10(number_of(driver, "channels.floor")) -
                     number_of(driver, "channels.log_min")) < 0.01);
    drag_limit(driver, 0, true, 1.4);
    QVERIFY(std::abs(number_of(driver, "channels.gradient_max") - 1.4) < 0.05);
    keep_picture(driver.window(), "histograms");

    const Pipeline tuned = driver.workspace().pipeline();
    for (int step = 0; step < 3; ++step) {
      QVERIFY(driver.workspace().pipeline() != load_pipeline("default"));
      driver.press(QKeySequence("Ctrl+Z"));
    }
    QVERIFY(driver.workspace().pipeline() == load_pipeline("default"));
    for (int step = 0; step < 3; ++step) driver.press(QKeySequence("Ctrl+Shift+Z"));
    QVERIFY(driver.workspace().pipeline() == tuned);
  }

  static void histograms_show_clean_and_labelled_samples_apart() {
    Driver driver;
    const QImage pixels = driver.pixels();
    const gui::Figure figure = driver.view().figure();
    const auto colour_at = [&](double log) {
      const QRect rect = figure.plot(1);
      return pixels.pixelColor(
          rect.left() + qRound(rect.width() * histogram_axis(figure, 1).share_of(log)),
          rect.bottom() - rect.height() * 2 / 5);
    };
    QVERIFY(colour_at(-0.9).blue() > colour_at(-0.9).red() + 50);
    QVERIFY(colour_at(1.95).red() > colour_at(1.95).blue() + 50);
    driver.menu({"View", "Histograms"});
    QCOMPARE(driver.view().figure().plot_count(), 0);
  }

  static void display_settings_change_the_picture_and_not_the_export() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.export_shown(scratch.path("before.h5"));
    const QPoint middle = driver.view().figure().pane(2).center();
    const std::array<std::function<void()>, 6> changes{
        [&] { driver.choose("colours", "grey"); },
        [&] { driver.choose("limits", "95%"); },
        [&] { driver.choose("limits", "minmax"); },
        [&] { driver.drag("opacity", -50); },
        [&] { driver.choose("limits", "zscale"); },
        [&] { driver.drag(middle, middle + QPoint(30, -60), Qt::RightButton); }};
    for (const auto& change : changes) {
      const QImage before = driver.pixels();
      change();
      QVERIFY(driver.pixels() != before);
    }
    const Range found = driver.view().frame().panes[2].limits;
    QVERIFY(driver.view().figure().limits(2).width() < 0.7 * found.width());
    QVERIFY(driver.view().figure().limits(2).at(0.5) > found.at(0.5));
    QVERIFY(!driver.workspace().can_undo(false));
    driver.export_shown(scratch.path("after.h5"));
    QCOMPARE(Exported(scratch.path("after.h5")).images[0].values,
             Exported(scratch.path("before.h5")).images[0].values);
    driver.press(QKeySequence("Ctrl+L"));
    QVERIFY(driver.view().figure().limits(2) == driver.view().frame().panes[2].limits);
  }

  static void a_fit_is_one_step_and_standardizes_the_export() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    for (const bool all : {false, true}) {
      driver.pick("Fit", all ? "Fit to the whole &observation" : "Fit to this &waterfall");
      driver.wait_until_idle();
      QVERIFY(driver.text_of("banner").startsWith(all ? "Fitted to 6 waterfalls: log range"
                                                      : "Fitted to 0-1 XX: log range"));
      const QString path = scratch.path(all ? "all.h5" : "one.h5");
      driver.start_export(path, all);
      driver.wait_until_idle();
      const Exported exported(path);
      for (int plane = 0; plane < 3; ++plane) {
        Sums sums;
        for (const Image& image : exported.images) {
          for (std::size_t i = 0; i < image.masks.size(); ++i)
            sums.add(image.values[plane * image.masks.size() + i]);
        }
        QVERIFY(std::abs(sums.mean()) < 0.05 &&
                std::abs(std::sqrt(sums.squares / static_cast<double>(sums.count)) - 1) < 0.05);
      }
      driver.press(QKeySequence("Ctrl+Z"));
      QVERIFY(driver.workspace().pipeline() == load_pipeline("default"));
    }
  }

  static void warnings_stand_on_their_stages() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("stretch.tag"), "changes nothing");
    QCOMPARE(driver.text_of("normalize.notice") + driver.text_of("channels.notice"), "");

    driver.type("channels.log_min", "1");
    QVERIFY(driver.text_of("channels.notice").startsWith("log amplitude is clipped in 9"));
    QCOMPARE(driver.control<QToolButton>("alarm").text(), "⚠ 1 warning");
    driver.choose("channels.log_scale", "from each image");
    driver.type("channels.floor", "0");
    driver.wait_until_idle();
    QVERIFY(driver.text_of("normalize.notice").startsWith("it changes nothing"));

    driver.choose("stretch.function", "log10");
    driver.pick("add", "Flag outliers");
    driver.choose("patches.small", "pad");
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("stretch.tag") + driver.text_of("normalize.notice"), "");
    QVERIFY(driver.text_of("channels.notice").contains("logarithm"));
    QVERIFY(driver.text_of("stretch.notice").startsWith("it alters the labels"));
    QVERIFY(driver.text_of("patches.notice").startsWith("62% of its patches' samples are padding"));
  }

  static void labels_on_a_dead_antenna_draw_an_offer_of_blank() {
    const Scratch scratch;
    const QString path = scratch.simulate("small.uvh5", kSmall);
    scratch.write("small.uvh5.edits.yaml",
                  "edits: [{label: true, baseline: [1, 1], boxes: [[0, 95]]}]");
    Driver driver(input_of(path), "sam-rfi");
    driver.wait_until_idle();
    QVERIFY(driver.text_of("label warning").contains("wholly labelled"));
    driver.click("add blank");
    QCOMPARE(driver.workspace().pipeline().stages.front().name, "blank");
    QCOMPARE(driver.text_of("label warning"), "");
  }

  static void a_stage_s_eye_shows_its_output_and_its_time() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.click("normalize.output");
    const Frame& frame = driver.view().frame();
    QCOMPARE(frame.channels, (std::vector<std::string>{"amplitude", "phase"}));
    std::vector<float> amplitudes(kShape.samples());
    driver.workspace().backend().peek(amplitudes.data(), frame.panes[1].picture.values.get(),
                                      4 * amplitudes.size());
    std::ranges::sort(amplitudes);
    QVERIFY(std::abs(amplitudes[(amplitudes.size() - 1) / 2] - 1) < 1e-6);
    QVERIFY(driver.text_of("normalize.tag").endsWith(" ms on its own"));
    QVERIFY(driver.text_of("patch").startsWith("after normalize"));
    driver.press(QKeySequence("Esc"));
    QCOMPARE(driver.view().figure().pane_count(), 4);
  }

  static void undo_goes_back_through_typing_drags_strokes_and_presets_in_order() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    std::vector<std::pair<Pipeline, std::size_t>> states;
    const auto state = [&] {
      return std::pair(driver.workspace().pipeline(), driver.workspace().edits().edits()->size());
    };
    const std::array<std::function<void()>, 6> steps{
        [&] { driver.drag("channels.log_max", -20); },
        [&] { driver.drag("channels.log_max", -10); },
        [&] {
          driver.press(QKeySequence("Ctrl+P"));
          driver.click(driver.view().figure().pane(0).center());
        },
        [&] { driver.pick("deform.more", "Remove"); },
        [&] { driver.pick("Presets", "sam-rfi"); },
        [&] { driver.type("channels.log_min", "-2"); }};
    for (const auto& step : steps) {
      states.push_back(state());
      step();
      QVERIFY(state() != states.back());
    }
    give_focus(driver.control<QLineEdit>("channels.log_min"));
    for (; !states.empty(); states.pop_back()) {
      QTest::keySequence(driver.window().windowHandle(), QKeySequence("Ctrl+Z"));
      driver.settle();
      QVERIFY(state() == states.back());
    }
  }

  static void the_yaml_is_in_view() {
    Driver driver;
    driver.choose("stretch.function", "sqrt");
    driver.tab("panels", "YAML");
    QVERIFY(driver.control<QPlainTextEdit>("yaml").toPlainText().contains("function: sqrt"));
    driver.press(QKeySequence("Ctrl+Z"));
    QVERIFY(parse_pipeline(driver.control<QPlainTextEdit>("yaml").toPlainText().toStdString(),
                           "") == load_pipeline("default"));
  }

  static void a_and_b_are_compared_side_by_side_or_blinking() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const auto heading = [&](int pane) {
      return driver.view().frame().panes.at(pane).picture.heading;
    };
    const auto picture = [&](int pane) {
      return driver.pixels().copy(driver.view().figure().pane(pane));
    };
    driver.tab("pages", "Compare");
    QCOMPARE(heading(2), "B − A: no difference");
    driver.choose("stretch.function", "sqrt");
    driver.drag("deform.translate.shift.0", 6);
    QVERIFY(picture(0) != picture(1));
    QVERIFY(heading(2).starts_with("B − A, rms") && !heading(3).starts_with("labels: 0 "));
    keep_picture(driver.window(), "compare");
    driver.choose("channel", "phase");
    QVERIFY(heading(0).ends_with("phase, standardized"));

    driver.click("Blink");
    QCOMPARE(driver.view().figure().pane_count(), 3);
    QTRY_VERIFY(heading(0).starts_with("A"));
    QTRY_VERIFY(heading(0).starts_with("B"));
    driver.click("Blink");
    driver.click("Pin as A");
    QCOMPARE(heading(2), "B − A: no difference");
    QCOMPARE(heading(3), "labels: 0 only A (red), 0 only B (amber)");
  }

  static void the_mean_and_deviation_are_renewed_alone() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.type("channels.log_max", "1.5");
    Pipeline expected = driver.workspace().pipeline();
    driver.pick("Fit", "Renew only the &mean and deviation");
    driver.wait_until_idle();
    const Stage& fitted = driver.workspace().pipeline().stages.back();
    QVERIFY(std::exchange(expected.stages.back(), fitted) != fitted);
    QVERIFY(driver.workspace().pipeline() == expected);
  }

  static void a_slow_drag_shows_drafts_of_a_part_and_then_the_whole() {
    if (device() != Device::cpu) QSKIP("Only the CPU makes drafts.");
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("large.uvh5", {1, 1024, 4096, 1})));
    driver.show_usual_panes();
    driver.wait_until_idle();
    auto& slider = driver.control<QSlider>("channels.log_max");
    const QImage before = driver.pixels();
    // The drag goes on until a draft comes, however slow the machine is.
    for (int move = 0; !driver.view().draft() && move < 2000; ++move) {
      slider.setValue(slider.minimum() + (slider.maximum() - slider.minimum()) / 4 + move % 2);
      QTest::qWait(10);
    }
    const std::shared_ptr<const Draft> draft = driver.view().draft();
    QVERIFY(draft && draft->part.cols.width() < 0.2);
    const QRect part = driver.view().figure().rect_of(3, draft->part).adjusted(2, 2, -2, -2);
    const auto brightness = [&](const QImage& image) {
      return qGray(image.copy(part)
                       .scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                       .pixel(0, 0));
    };
    const int drafted = brightness(driver.view().grab().toImage());
    const int refined = brightness(driver.pixels());
    QVERIFY(!driver.view().draft());
    QVERIFY(std::abs(drafted - refined) < std::abs(brightness(before) - refined) / 4);
  }
};

const bool kTuningRegistered = register_suite<TuningTest>("tuning", Needs::device);

}  // namespace rfiscope::test::tuning_test

#include "tuning_test.moc"
