// The transforms in the window.

#include <QAbstractButton>
#include <QLineEdit>
#include <QRegularExpression>

#include "config/pipeline_file.h"
#include "gui/figure/picture_scale.h"
#include "pixels.h"
#include "stages/roles.h"
#include "support/images.h"

namespace rfiscope::test::handles_test {
namespace {

constexpr Shape kShape{96, 64};
constexpr Point kBright{70, 20};

Input write_spot(const Scratch& scratch) {
  std::vector<float> values(kShape.samples(), 1);
  values[kShape.offset(kBright)] = 1000;
  return scratch.write_array("spot.h5", values, {kShape.rows, kShape.cols});
}

Point brightest(Driver& driver) {
  const Picture& picture = driver.view().frame().panes[1].picture;
  Point best;
  float most = 0;
  for (int i = 0; i < picture.shape.samples(); ++i) {
    const Point p{i / picture.shape.cols, i % picture.shape.cols};
    const float value = value_at(driver.workspace().backend(), picture, p).value_or(0);
    if (value > most) std::tie(most, best) = std::pair(value, p);
  }
  return best;
}

QPoint pixel_at(Driver& driver, Point sample) {
  return pixel_of(driver.view().figure().pane(1), driver.view().frame().panes[1].picture.shape,
                  sample);
}

QLine arm_of(Driver& driver) {
  return arm_in(gui::DeformHandles::of(driver.view().frame()).value(), driver.view().figure(), 1)
      .toLine();
}

QString yaml_of(Driver& driver) {
  return QString::fromStdString(to_yaml(driver.workspace().pipeline()));
}

gui::Scale scale_of(Driver& driver, int axis) {
  const Frame& frame = driver.view().frame();
  return gui::picture_scale(frame.panes[1].picture, frame.subject.waterfall->group, axis, {0, 1},
                            8);
}

}  // namespace

class HandlesTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_picture_follows_a_drag_data() {
    QTest::addColumn<QString>("stages");
    QTest::newRow("no deform") << "amplitude";
    QTest::newRow("turned before") << "deform: {order: 0, steps: [rotate: {angle: 90}, translate]}";
    QTest::newRow("turned after")
        << "deform: {order: 0, steps: [translate: {shift: 2}, rotate: {angle: 180}, flip]}";
    QTest::newRow("in a view") << "augment: {views: [3]}, deform: {order: 0}";
    QTest::newRow("shrunk") << "deform: {order: 0}, block_max: {factor: 2}";
  }

  static void the_picture_follows_a_drag() {
    const Scratch scratch;
    QFETCH(const QString, stages);
    Driver driver(write_spot(scratch), "raw");
    driver.workspace().set_pipeline(pipeline_of(stages.toStdString()));
    driver.press(QKeySequence("Ctrl+H"));
    const Point from = brightest(driver);
    const Point to{from.row - 7, from.col + 4};
    driver.drag(pixel_at(driver, from), pixel_at(driver, to));
    QVERIFY(brightest(driver) == to);
    QVERIFY(driver.view().viewport(Page::channels) == Viewport());
  }

  static void the_knob_turns_the_picture_about_the_ring() {
    const Scratch scratch;
    Driver driver(write_spot(scratch), "raw");
    driver.press(QKeySequence("Ctrl+H"));
    driver.drag(arm_of(driver).p1(),
                arm_of(driver).p1() + pixel_at(driver, {60, 30}) - pixel_at(driver, {47, 31}));
    QCOMPARE(driver.control<QLineEdit>("deform.rotate.center.0").text(), "60.5");
    QCOMPARE(driver.control<QLineEdit>("deform.rotate.center.1").text(), "30.5");
    QVERIFY(brightest(driver) == kBright);

    QCOMPARE(driver.pixels().pixel(arm_of(driver).p2()), qRgb(255, 255, 255));

    // On the screen, up and left of the ring turns into up and right.
    driver.drag(arm_of(driver).p2(), arm_of(driver).p1() + QPoint(0, 200));
    QVERIFY(std::abs(driver.control<QLineEdit>("deform.rotate.angle").text().toDouble() - 90) <
            0.5);
    QVERIFY(brightest(driver) == (Point{71, 40}));
    QVERIFY(std::abs(arm_of(driver).dx()) <= 1 && arm_of(driver).dy() > 0);
    QCOMPARE(driver.workspace().pipeline().stages.at(0)["steps"].steps.size(), 1);
  }

  static void the_dice_show_the_draws_that_export_makes() {
    const Scratch scratch;
    Driver driver(
        input_of(scratch.simulate("small.uvh5", {.antennas = 2, .channels = 96, .times = 64})));
    driver.press(QKeySequence("Ctrl+R"));
    QVERIFY(driver.text_of("banner").startsWith("Nothing is drawn at random"));
    driver.click("deform.rotate.angle.range");
    driver.type("deform.rotate.angle.max", "40");
    QVERIFY(yaml_of(driver).contains("angle: {min: -14, max: 40}"));
    driver.pick("deform.add", "Elastic");
    const QImage before = driver.pixels();
    driver.press(QKeySequence("Ctrl+R"));
    QVERIFY(driver.pixels() != before);
    QCOMPARE(driver.control<QLineEdit>("seed").text(), "1");
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("drawn.h5")));
    driver.type("seed", "0");
    QCOMPARE(driver.pixels(), before);
    driver.click("deform.rotate.angle.range");
    QVERIFY(yaml_of(driver).contains(QRegularExpression("angle: 13\\b")));
  }

  static void a_frequency_that_repeats_leaves_the_axis_in_megahertz() {
    const Axis hertz(std::vector{90e6, 60e6, 50e6, 20e6, 20e6, 20e6});
    const gui::Scale scale = gui::frequency_scale(hertz, {0, 6}, 10);
    QCOMPARE(scale.title, "frequency (MHz)");
    const auto sixty = std::ranges::find(scale.ticks, "60", &gui::Tick::label);
    QVERIFY(sixty != scale.ticks.end());
    QCOMPARE(sixty->share, 0.25);
    QCOMPARE(gui::frequency_scale(hertz, {4, 6}, 10).title, "channel");
  }

  static void axes_say_what_they_measure() {
    Driver driver;
    const gui::Scale hertz = scale_of(driver, kRowAxis);
    QCOMPARE(hertz.title, "frequency (MHz)");
    driver.pick("add", "Block mean");
    QCOMPARE(scale_of(driver, kRowAxis).ticks[1].label, hertz.ticks[1].label);
    QVERIFY(std::abs(scale_of(driver, kRowAxis).ticks[1].share - hertz.ticks[1].share) < 1e-9);
    driver.click("patches.enabled");
    driver.pick("deform.add", "Flip");
    driver.pick("deform.flip.axes", "frequency");
    QVERIFY(std::abs(scale_of(driver, kRowAxis).ticks[1].share + hertz.ticks[1].share - 1) < 1e-9);
    driver.type("deform.rotate.angle", "20");
    QCOMPARE(scale_of(driver, kRowAxis).title, "row: time and frequency mixed");
    QCOMPARE(scale_of(driver, kColAxis).title, "column: time and frequency mixed");
    driver.press(QKeySequence("Ctrl+H"));
    driver.hover(driver.view().figure().pane(1).center() + QPoint(30, 30));
    QVERIFY(driver.text_of("readout").startsWith("row "));
    keep_picture(driver.window(), "handles");
  }

  static void patches_that_are_shifted_one_by_one_have_no_common_frequencies() {
    Driver driver;
    driver.pick("deform.add", "Translate");
    Pipeline pipeline = driver.workspace().pipeline();
    Stage& deform = pipeline.stages.at(last_enabled(pipeline, "deform").value());
    deform["steps"].steps.back()["shift"].numbers = {40, 0};
    driver.workspace().set_pipeline(pipeline);
    driver.settle();
    QCOMPARE(scale_of(driver, kRowAxis).title, "row: patch by patch");
    QVERIFY(scale_of(driver, kColAxis).title.endsWith("UTC"));
    driver.click("patches.enabled");
    QCOMPARE(scale_of(driver, kRowAxis).title, "frequency (MHz)");
  }

  static void a_transform_is_shown_in_delay_and_fringe_rate() {
    Driver driver({}, "delay");
    keep_picture(driver.window(), "delay");
    driver.type("fft.axis_labels", "delay, rate");
    driver.pick("fft.axes", "time");
    QCOMPARE(scale_of(driver, kRowAxis).title, "delay (ns)");
    QCOMPARE(scale_of(driver, kColAxis).title, "rate (mHz)");

    const WaterfallGroup& group = driver.view().frame().subject.waterfall->group;
    const Shape shape = group.layout().shape;
    driver.turn_wheel(driver.view().figure().pane(1).center(), 12);
    const gui::Spot spot{(shape.rows / 2.0 + 3.5) / shape.rows,
                         (shape.cols / 2.0 - 1.5) / shape.cols};
    driver.hover(driver.view().figure().point_of(1, spot).toPoint());
    const QStringList words = driver.text_of("readout").split(' ', Qt::SkipEmptyParts);
    const double band_hz = shape.rows * (group.frequencies_hz[1] - group.frequencies_hz[0]);
    const double seconds = shape.cols * (group.times_jd[1] - group.times_jd[0]) * 86400;
    QVERIFY(std::abs(words.at(1).toDouble() / (3e9 / band_hz) - 1) < 1e-4);
    QVERIFY(std::abs(words.at(4).toDouble() / (-2e3 / seconds) - 1) < 1e-4);
  }

  static void a_stage_that_cannot_work_is_marked_and_the_picture_stays() {
    Driver driver({}, "raw");
    const Pipeline good = driver.view().frame().subject.pipeline;
    driver.pick("add", "Block maximum");
    QVERIFY(driver.text_of("block_max.notice").startsWith("complex samples have no maximum"));
    QVERIFY(driver.view().frame().subject.pipeline == good);
    QCOMPARE(driver.view().figure().pane_count(), 3);
    driver.pick("add", "Amplitude");
    QCOMPARE(driver.text_of("block_max.notice"), "");
    driver.type("block_max.factor.0", "0");
    QVERIFY(driver.text_of("banner").startsWith(
        "block_max.factor has '0'; expected a whole number from 1"));
  }

  static void a_cube_turns_in_any_plane() {
    const Scratch scratch;
    std::vector<float> values(std::size_t{5} * 9 * 9, 1);
    values[(2 * 9 + 3) * 9 + 7] = 1000;
    Input input = scratch.write_array("cube.h5", values, {5, 9, 9});
    input.format.cube = true;
    Driver driver(input);
    QVERIFY(driver.text_of("banner").startsWith("Only deform and fft take a cube"));
    driver.choose("polarisation", "slice 3");
    driver.type("deform.translate.shift.slices", "1");
    QVERIFY(brightest(driver) == (Point{3, 7}));
    driver.type("deform.translate.shift.slices", "0");
    driver.pick("deform.rotate.axes", "frequency");
    driver.pick("deform.rotate.axes", "frequency");
    driver.pick("deform.rotate.axes", "slice");
    driver.type("deform.rotate.angle", "90");
    QVERIFY(brightest(driver) == (Point{4, 7}));
    QCOMPARE(scale_of(driver, kRowAxis).title, "row: axes mixed");
  }
};

const bool kHandlesRegistered = register_suite<HandlesTest>("handles", Needs::device);

}  // namespace rfiscope::test::handles_test

#include "handles_test.moc"
