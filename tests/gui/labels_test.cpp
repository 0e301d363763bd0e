// Flagging, scoring, painting and saving in the window.

#include <QAbstractButton>
#include <QMessageBox>

#include "edit_array.h"
#include "gui/figure/colour_map.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::labels_test {
namespace {

constexpr Shape kShape{96, 64};
constexpr Simulation kQuiet{.antennas = 3, .channels = 96, .times = 64, .amount = 0};
constexpr Simulation kBusy{
    .antennas = 2, .channels = 96, .times = 64, .seed = 2, .strengths = {1, 30}};

QPoint pixel_at(Driver& driver, Point sample) {
  return pixel_of(driver.view().figure().pane(0), kShape, sample);
}

std::vector<Tint> tints_of(Driver& driver) {
  std::vector<Tint> tints(driver.view().frame().panes[0].picture.shape.samples());
  driver.workspace().backend().peek(
      tints.data(), driver.view().frame().panes[0].picture.tints.get(), tints.size());
  return tints;
}

std::vector<float> amplitudes_of(const Image& image) {
  std::vector<float> amplitudes;
  for (int row = 0; row < kShape.rows; ++row) {
    for (int col = 0; col < kShape.cols; ++col)
      amplitudes.push_back(std::abs(image.at({row, col})));
  }
  return amplitudes;
}

std::int64_t labelled(Driver& driver) {
  return std::ranges::count(tints_of(driver), Tint::label);
}

/// Reads the saved flags of the waterfall that is shown, given the window's selection.
std::vector<MaskBits> saved_flags(Driver& driver, const QString& path,
                                  const Selection& selection = {}) {
  Input input = input_of(path);
  input.selection = selection;
  Observation flags(input);
  const WaterfallId id = driver.workspace().chosen();
  return read_image(flags, flags.groups()[id.group], id.pol).masks;
}

/// Makes a UVH5 file of 32 times follow its own copy.
void delay_by_its_length(const QString& path) {
  edit_array<double>(path, "Header/time_array", [](std::vector<double>& times) {
    const double delay = (times.back() - times.front()) * 32 / 31;
    for (double& time : times) time += delay;
  });
}

void save_flags(Driver& driver, const QString& path) {
  driver.answer_with_path(QKeySequence("Ctrl+Shift+S"), path);
  if (!QTest::qWaitFor([&] { return !driver.window().jobs().exporter().busy(); }, 60000))
    throw Error("No flags came.");
}

}  // namespace

class LabelsTest : public QObject {
  Q_OBJECT

 private slots:
  static void a_stage_that_needs_all_baselines_is_shown_and_saved() {
    const Scratch scratch;
    Input input = input_of(scratch.simulate("quiet.uvh5", kQuiet));
    input.selection.baseline = "0-1,0-2,1-2";
    Observation observation(input);
    float loudest_median = 0;
    for (const WaterfallGroup& group : observation.groups()) {
      for (int pol = 0; pol < group.images(); ++pol) {
        std::vector<float> amplitudes = amplitudes_of(read_image(observation, group, pol));
        std::ranges::sort(amplitudes);
        const std::size_t half = amplitudes.size() / 2;
        loudest_median = std::max(loudest_median, (amplitudes[half - 1] + amplitudes[half]) / 2);
      }
    }
    Driver driver(input, "raw");
    driver.pick("add", "Flag loud samples");
    driver.type("flag_loud.factor", "0.5");
    const std::int64_t expected =
        std::ranges::count_if(amplitudes_of(image_of(*driver.view().frame().subject.waterfall)),
                              [&](float amplitude) { return amplitude > loudest_median / 2; });
    QVERIFY(expected > 0 && expected < kShape.samples());
    QCOMPARE(labelled(driver), expected);
    save_flags(driver, scratch.path("flags.h5"));
    const auto saved = saved_flags(driver, scratch.path("flags.h5"), input.selection);
    QCOMPARE(std::ranges::count(saved, kLabelled), expected);
  }

  static void the_score_and_its_colours_are_those_of_the_saved_flags() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("busy.uvh5", kBusy)), "raw");
    QCOMPARE(driver.text_of("score"), "");
    driver.pick("add", "Find RFI");
    QCOMPARE(driver.workspace().subject().pipeline.stages.front().word("method"), "residual");
    driver.choose("flag_sumthreshold.combine", "replace them");

    const QString before = driver.text_of("score");
    driver.drag("flag_sumthreshold.sensitivity", 25);
    QVERIFY(driver.text_of("score") != before);
    driver.choose("polarisation", "YY");
    save_flags(driver, scratch.path("flags.h5"));

    const std::vector<MaskBits> found = saved_flags(driver, scratch.path("flags.h5"));
    const Image input = image_of(*driver.view().frame().subject.waterfall);
    const Range limits = driver.view().frame().panes[0].limits;
    const QImage pixels = driver.pixels();
    std::map<Tint, double> counts;
    for (int i = 0; i < kShape.samples(); ++i) {
      const Tint tint = std::array{Tint::none, Tint::false_flag, Tint::miss, Tint::hit}.at(
          2 * input.masks[i] + found[i]);
      ++counts[tint];
      const Point p{i / kShape.cols, i % kShape.cols};
      const double share =
          std::clamp(limits.share_of(std::log10(std::abs(input.at(p)))), 0.0, 0.999);
      QImage expected =
          gui::colour_map(Picture::Tone::level).copy(static_cast<int>(256 * share), 0, 1, 1);
      QPainter(&expected).fillRect(0, 0, 1, 1, gui::kTintColours.at(static_cast<int>(tint)));
      QVERIFY(distance(pixels.pixel(pixel_at(driver, p)), expected.pixel(0, 0)) <= 4);
    }
    QCOMPARE(counts.size(), 4);
    const double f1 = 2 * counts[Tint::hit] /
                      (2 * counts[Tint::hit] + counts[Tint::miss] + counts[Tint::false_flag]);
    QVERIFY(driver.text_of("score").contains("F1 " + QString::number(f1, 'f', 3)));
    driver.press(QKeySequence("Ctrl+J"));
    QCOMPARE(labelled(driver), std::ranges::count(found, kLabelled));
  }

  static void injected_rfi_gives_a_score_and_too_many_flags_a_warning() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "flag");
    QVERIFY(driver.text_of("score").contains("no true labels"));
    driver.pick("add", "Inject RFI");
    driver.type("inject.amount", "2");
    QVERIFY(driver.text_of("score").contains("Recall at"));
    driver.type("flag_sumthreshold.sensitivity", "30");
    QVERIFY(driver.text_of("flag_sumthreshold.notice").contains("more than half"));
    driver.type("flag_sumthreshold.sensitivity", "1");
    QCOMPARE(driver.text_of("flag_sumthreshold.notice"), "");
  }

  static void every_form_paints_what_it_covers_and_can_be_undone() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "raw");
    driver.press(QKeySequence("Ctrl+P"));
    for (const auto& [form, samples] :
         {std::pair("Rectangle", 11 * 21), std::pair("Whole channels", 11 * 64),
          std::pair("Whole times", 96 * 21)}) {
      driver.choose("brush form", form);
      driver.drag(pixel_at(driver, {30, 40}), pixel_at(driver, {20, 20}));
      QCOMPARE(labelled(driver), samples);
      QCOMPARE(tints_of(driver)[kShape.offset({20, 40})], Tint::label);
      driver.press(QKeySequence::Undo);
      QCOMPARE(labelled(driver), 0);
    }
    driver.press(QKeySequence("Ctrl+Shift+Z"));
    QCOMPARE(labelled(driver), 96 * 21);

    driver.choose("brush form", "Brush");
    driver.press(QKeySequence("Ctrl+U"));
    driver.drag(pixel_at(driver, {50, 10}), pixel_at(driver, {50, 50}));
    const std::vector<Tint> tints = tints_of(driver);
    for (int time = 20; time <= 40; ++time) {
      QCOMPARE(tints[kShape.offset({50, time})], Tint::none);
      QCOMPARE(tints[kShape.offset({54, time})], Tint::label);
    }
  }

  static void a_press_just_beyond_a_pane_paints_nothing() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "raw");
    driver.press(QKeySequence("Ctrl+P"));
    driver.choose("brush form", "Rectangle");
    const QPoint beyond = driver.view().figure().pane(0).bottomRight() + QPoint(1, 1);
    driver.drag(beyond, pixel_at(driver, {20, 20}));
    QCOMPARE(labelled(driver), 0);
  }

  static void edits_reach_as_far_as_asked_and_outlast_the_window() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("quiet.uvh5", kQuiet));
    const QByteArray untouched = contents_of(scratch.path("quiet.uvh5"));
    Driver first(input, "raw");
    first.press(QKeySequence("Ctrl+P"));
    first.choose("brush form", "Whole channels");
    for (int channel = 10; const char* reach : {"on this waterfall", "on all its polarisations",
                                                "on all baselines and polarisations"}) {
      first.choose("brush reach", reach);
      first.drag(pixel_at(first, {channel, 5}), pixel_at(first, {channel, 9}));
      channel += 10;
    }

    // The first is still open, so nothing has waited for its closing.
    Driver second(input, "raw");
    QVERIFY(
        second.text_of("banner").startsWith("Using the painted labels in quiet.uvh5.edits.yaml."));
    QCOMPARE(labelled(second), 3 * 64);
    second.choose("polarisation", "YY");
    QCOMPARE(labelled(second), 2 * 64);
    second.press(QKeySequence("Alt+Right"));
    QCOMPARE(labelled(second), 64);
    Input part = input;
    part.selection.freq = "15-95ch";
    second.workspace().open(part);
    second.settle();
    QCOMPARE(second.workspace().edits().edits()->size(), 3);
    second.hover(pixel_of(second.view().figure().pane(0), {81, 64}, {5, 3}));
    QVERIFY(second.text_of("readout").endsWith("labelled"));
    QCOMPARE(contents_of(scratch.path("quiet.uvh5")), untouched);
  }

  static void edits_override_the_flaggers_in_the_saved_flags() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("busy.uvh5", kBusy)), "flag");
    driver.press(QKeySequence("Ctrl+P"));
    driver.choose("brush form", "Whole times");
    driver.drag(pixel_at(driver, {5, 0}), pixel_at(driver, {5, 9}));
    driver.press(QKeySequence("Ctrl+U"));
    driver.drag(pixel_at(driver, {5, 10}), pixel_at(driver, {5, 63}));
    save_flags(driver, scratch.path("flags.h5"));
    for (int i = 0; const MaskBits flag : saved_flags(driver, scratch.path("flags.h5")))
      QCOMPARE(flag, i++ % 64 < 10 ? kLabelled : 0);
  }

  static void flags_are_saved_in_place_only_after_a_yes() {
    const Scratch scratch;
    const QString path = scratch.simulate("busy.uvh5", kBusy);
    Driver driver(input_of(path));
    std::vector<MaskBits> expected = saved_flags(driver, path);
    driver.press(QKeySequence("Ctrl+P"));
    driver.choose("brush form", "Whole channels");
    driver.drag(pixel_at(driver, {10, 5}), pixel_at(driver, {10, 9}));
    for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
      driver.answer([&] { driver.menu({"Labels", "Save flags in place…"}); },
                    [&](QWidget& box) { dynamic_cast<QMessageBox&>(box).button(answer)->click(); });
      driver.wait_until_idle();
      if (answer == QMessageBox::Yes) std::fill_n(&expected[kShape.offset({10, 0})], 64, kLabelled);
      QCOMPARE(saved_flags(driver, path), expected);
    }
    driver.workspace().undo();
    driver.settle();
    QCOMPARE(labelled(driver), std::ranges::count(expected, kLabelled));
  }

  static void a_stroke_over_joined_files_is_kept_beside_each() {
    const Scratch scratch;
    const QString early = scratch.simulate("early.uvh5", {3, 96, 32, 2, 0, {1, 2}, 0});
    const QString late = scratch.path("late.uvh5");
    QFile::copy(early, late);
    delay_by_its_length(late);
    {
      Driver both({{early.toStdString(), late.toStdString()}}, "raw");
      both.press(QKeySequence("Ctrl+P"));
      both.choose("brush form", "Rectangle");
      both.drag(pixel_at(both, {10, 29}), pixel_at(both, {11, 36}));
      QCOMPARE(labelled(both), 2 * 8);
    }
    for (const auto& [path, times] : {std::pair(early, 3), std::pair(late, 5)}) {
      Driver alone(input_of(path), "raw");
      QCOMPARE(labelled(alone), 2 * times);
    }
  }

  static void a_damaged_sidecar_is_reported_and_never_overwritten() {
    const Scratch scratch;
    scratch.write("quiet.uvh5.edits.yaml", "edits: [{label: maybe}]");
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "raw");
    QVERIFY(driver.text_of("banner").contains("line 1: an edit needs label"));
    driver.press(QKeySequence("Ctrl+P"));
    driver.drag(pixel_at(driver, {5, 0}), pixel_at(driver, {5, 9}));
    QVERIFY(driver.text_of("banner").contains("The edits are not saved"));
    QVERIFY(labelled(driver) > 0);
    driver.press(QKeySequence("Ctrl+Alt+E"));
    QVERIFY(driver.text_of("banner").contains("A command would miss the edits"));
    driver.workspace().keep_edits_in(driver.workspace().edits().paths().front());
    QCOMPARE(contents_of(scratch.path("quiet.uvh5.edits.yaml")), "edits: [{label: maybe}]");
  }

  static void a_deleted_sidecar_is_not_written_back() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "raw");
    driver.press(QKeySequence("Ctrl+P"));
    driver.choose("brush form", "Whole channels");
    driver.drag(pixel_at(driver, {10, 5}), pixel_at(driver, {10, 9}));
    QVERIFY(QFile::remove(scratch.path("quiet.uvh5.edits.yaml")));
    driver.drag(pixel_at(driver, {20, 5}), pixel_at(driver, {20, 9}));
    QCOMPARE(labelled(driver), 64);
  }

  static void undo_leaves_another_window_s_stroke_alone() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("quiet.uvh5", kQuiet));
    const auto paint_channel = [](Driver& driver, int channel) {
      driver.press(QKeySequence("Ctrl+P"));
      driver.choose("brush form", "Whole channels");
      driver.drag(pixel_at(driver, {channel, 5}), pixel_at(driver, {channel, 9}));
    };
    Driver first(input, "raw");
    paint_channel(first, 10);
    Driver second(input, "raw");
    paint_channel(second, 20);
    first.workspace().undo();
    first.settle();
    QVERIFY(first.text_of("banner").contains("nothing was undone"));
    QCOMPARE(labelled(first), 2 * 64);
  }

  static void an_export_does_not_replace_the_edits() {
    const Scratch scratch;
    const QString sidecar = scratch.write("quiet.uvh5.edits.yaml", "edits: []");
    Driver driver(input_of(scratch.simulate("quiet.uvh5", kQuiet)), "raw");
    driver.window().jobs().start_export({}, {}, {sidecar.toStdString(), IfExists::replace});
    driver.wait_until_idle();
    QVERIFY(driver.text_of("banner").contains("is one of the inputs"));
    QCOMPARE(contents_of(sidecar), "edits: []");
  }

  static void the_built_in_observation_is_scored() {
    Driver driver({}, "flag");
    QVERIFY(driver.view().frame().score.value().f1() > 0.85);
    driver.press(QKeySequence("Ctrl+P"));
    keep_picture(driver.window(), "flagging");
  }

  static void the_brush_follows_the_waterfall_s_shape_unless_it_is_given_a_size() {
    constexpr Shape kTall{1024, 12};
    const Scratch scratch;
    Driver driver(
        input_of(scratch.simulate("tall.uvh5", {2, kTall.rows, kTall.cols, 1, 0, {1, 2}, 0})),
        "raw");
    driver.press(QKeySequence("Ctrl+P"));
    const auto dab = [&] {
      driver.click(driver.view().figure().point_of(0, {0.5, 5.5 / kTall.cols}).toPoint());
      const std::int64_t samples = labelled(driver);
      driver.press(QKeySequence::Undo);
      return samples;
    };
    QCOMPARE(dab(), 8);
    driver.turn_wheel(driver.view().figure().pane(0).center(), 8, Qt::ControlModifier);
    QCOMPARE(dab(), 1);
    driver.control<QSpinBox>("brush channels").setValue(5);
    driver.control<QSpinBox>("brush times").setValue(3);
    QCOMPARE(dab(), 5 * 3);
  }
};

const bool kLabelsRegistered = register_suite<LabelsTest>("labels", Needs::device);

}  // namespace rfiscope::test::labels_test

#include "labels_test.moc"
