#include <QLineEdit>

#include "config/pipeline_file.h"
#include "config/setting.h"
#include "gui/panels/pipeline_panel.h"
#include "gui/panels/stage_picker.h"
#include "gui/panels/stage_words.h"
#include "gui/text.h"
#include "pixels.h"
#include "stages/roles.h"
#include "support/images.h"

namespace rfiscope::test::panel_test {
namespace {

QString yaml_of(Driver& driver) {
  return gui::qt(to_yaml(driver.workspace().pipeline()));
}

QString default_with(std::initializer_list<std::string> settings) {
  Pipeline pipeline = load_pipeline("default");
  for (const std::string& setting : settings) apply_setting(pipeline, setting);
  return gui::qt(to_yaml(pipeline));
}

QStringList stage_names(Driver& driver) {
  QStringList names;
  for (const Stage& stage : driver.workspace().pipeline().stages) names << gui::qt(stage.name);
  return names;
}

}  // namespace

class PanelTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_picture_follows_a_slider_and_its_box_agrees() {
    Driver driver;
    const QImage before = driver.pixels();
    QImage while_held;
    driver.drag("deform.rotate.angle", 24, [&] { while_held = driver.pixels(); });
    const QString angle = driver.control<QLineEdit>("deform.rotate.angle").text();
    QVERIFY(angle.toDouble() > 10);
    QCOMPARE(yaml_of(driver), default_with({"deform.rotate.angle=" + angle.toStdString()}));
    QVERIFY(driver.view().frame().subject.pipeline == driver.workspace().pipeline());
    QVERIFY(while_held != before);
    QCOMPARE(driver.pixels(), while_held);

    driver.type("deform.rotate.angle", "0");
    QCOMPARE(driver.control<QSlider>("deform.rotate.angle").value(), 0);
    QCOMPARE(driver.pixels(), before);
  }

  static void each_kind_of_control_sets_its_key() {
    Driver driver;
    driver.click("normalize.skip_zeros");
    driver.choose("stretch.function", "asinh");
    driver.type("stretch.softening", "0.25");
    driver.type("deform.translate.shift.0", "-7.5");
    driver.pick("channels.features", "phase");
    driver.pick("channels.features", "amplitude");
    driver.type("standardize.mean", "0.1, 0.2, 0.3");
    driver.click("augment.enabled");
    QCOMPARE(yaml_of(driver),
             default_with({"normalize.skip_zeros=false", "stretch.function=asinh",
                           "stretch.softening=0.25", "deform.translate.shift=[-7.5, 0]",
                           "channels.features=[gradient, log_amplitude, amplitude]",
                           "standardize.mean=[0.1, 0.2, 0.3]", "augment.enabled=false"}));
  }

  static void every_declared_key_has_a_control() {
    Driver driver({}, "raw");
    for (const StageType* kind : all_stages()) {
      driver.pick("add", gui::qt(kind->title));
      for (const Parameter& parameter : kind->parameters) {
        QString name = gui::qt(kind->name + "." + parameter.key);
        if (parameter.type == Parameter::Type::steps) name = gui::qt(kind->name + ".add");
        if (parameter.arity == Parameter::Arity::pair) name += ".1";
        QVERIFY2(driver.window().findChild<QWidget*>(name) != nullptr, qPrintable(name));
      }
    }
    for (const QSlider* slider :
         driver.window().findChild<gui::PipelinePanel*>()->findChildren<QSlider*>()) {
      QVERIFY(driver.window().findChild<QLineEdit*>(slider->objectName()) != nullptr);
    }
    QCOMPARE(driver.text_of("banner"), "");
  }

  static void stages_are_added_moved_and_removed() {
    Driver driver({}, "raw");
    driver.pick("add", "Image channels");
    driver.pick("add", "Normalize");
    driver.pick("add", "Patches");
    driver.pick("add", "Normalize");
    driver.pick("normalize.more", "Remove");
    const QStringList before = stage_names(driver);
    QCOMPARE(before.size(), 3);
    QCOMPARE(before.front(), "normalize_2");
    driver.pick(before[1] + ".more", "Move down");
    QCOMPARE(stage_names(driver), (QStringList{before[0], before[2], before[1]}));
  }

  static void a_bad_number_is_refused_and_the_old_one_stays() {
    Driver driver;
    for (const char* text : {"0", "12,5", "many", "nan"}) {
      driver.type("patches.size.0", text);
      QVERIFY2(driver.text_of("banner").startsWith("patches.size "), text);
      QVERIFY(driver.text_of("banner").contains("expected"));
      QCOMPARE(driver.control<QLineEdit>("patches.size.0").text(), "128");
      QCOMPARE(yaml_of(driver), default_with({}));
    }
  }

  static void a_stage_that_cannot_work_says_why_until_it_is_mended() {
    Driver driver;
    driver.type("channels.log_max", "-2");
    QVERIFY(driver.text_of("channels.notice").contains("log_min"));
    QVERIFY(driver.text_of("banner").startsWith("Stage 4 (channels)"));
    QCOMPARE(driver.view().figure().pane_count(), 4);
    driver.type("channels.log_max", "2");
    QCOMPARE(driver.text_of("channels.notice"), "");
    QCOMPARE(driver.text_of("banner"), "");
  }

  static void interpolating_complex_data_draws_a_warning() {
    Driver driver({}, "cube");
    driver.type("deform.rotate.angle", "10");
    QCOMPARE(driver.text_of("deform.notice"), "");
    driver.choose("deform.order", "linear");
    QVERIFY(driver.text_of("deform.notice").contains("phase"));
    driver.choose("deform.order", "auto");
    QCOMPARE(driver.text_of("deform.notice"), "");
  }

  static void a_stage_is_one_line_until_it_is_unfolded_and_rare_keys_wait_for_more() {
    Driver driver({}, "sam-rfi");
    const auto shows = [&](const char* name) {
      const auto* found = driver.window().findChild<QLineEdit*>(name);
      return found != nullptr && found->isVisible();
    };
    QCOMPARE(driver.text_of("channels.tag"), "gradient, log amplitude, phase");
    QVERIFY(!shows("channels.log_min"));
    QTest::mouseClick(&driver.control<QLabel>("channels.tag"), Qt::LeftButton);
    QVERIFY(shows("channels.log_min") && !shows("channels.floor"));
    driver.click("channels.rare");
    QVERIFY(shows("channels.floor"));
    driver.click("channels.fold");
    QVERIFY(!shows("channels.log_min"));
  }

  static void a_summary_gives_the_first_key_and_those_that_were_changed() {
    const auto summary = [](const char* stage) {
      return gui::summary_of(pipeline_of(stage).stages.front());
    };
    QCOMPARE(summary("patches: {size: [64, 32], stride: 16, edge: drop}"),
             "64 × 32 · stride 16 × 16");
    QCOMPARE(
        summary("deform: {steps: [rotate: {angle: -5..5}, flip: {enabled: false}], copies: 4}"),
        "rotate -5…5° · copies 4");
    QCOMPARE(summary("augment: {views: [0, 2]}"), "as it is, transposed");
  }

  static void stages_are_found_by_topic_or_by_words_of_their_help() {
    Driver driver({}, "raw");
    driver.click("add");
    auto* picker = qobject_cast<gui::StagePicker*>(QApplication::activePopupWidget());
    const auto listed = [&] {
      QStringList texts;
      for (const QListWidgetItem* item :
           picker->findChild<QListWidget*>()->findItems("", Qt::MatchContains))
        texts << item->text().trimmed();
      return texts;
    };
    QCOMPARE(listed().size(), std::ssize(all_stages()) + 5);
    QVERIFY(listed().first(listed().indexOf("PREPARE")).contains("Find RFI"));
    keep_picture(*picker, "stages");
    auto* search = picker->findChild<QLineEdit*>();
    QTest::keyClicks(search, "binomial");
    QCOMPARE(listed(), QStringList({"RESAMPLE", "Low-pass filter"}));
    search->clear();
    QTest::keyClicks(search, "block_m");
    QTest::keyClick(search, Qt::Key_Down);
    QTest::keyClick(search, Qt::Key_Return);
    QCOMPARE(stage_names(driver), QStringList{"block_max"});
    QVERIFY(driver.window().findChild<QLineEdit*>("block_max.factor.0") != nullptr);
  }

  static void shortcuts_work_while_a_number_has_the_focus_and_enter_it_first() {
    Driver driver;
    auto& box = driver.control<QLineEdit>("channels.log_max");
    give_focus(box);
    box.selectAll();
    QTest::keyClicks(&box, "2");
    // A text box would take Ctrl+K to delete the rest of its line, and Ctrl+H for Backspace.
    for (const char* keys : {"Ctrl+K", "Ctrl+H", "Alt+Right"})
      QTest::keySequence(driver.window().windowHandle(), QKeySequence(keys));
    driver.settle();
    QCOMPARE(gui::qt(to_yaml(driver.workspace().subject().pinned.value())),
             default_with({"channels.log_max=2"}));
    QVERIFY(driver.control<QToolButton>("Deform").isChecked());
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "0-2 XX");
  }

  static void find_rfi_adds_one_flagger_and_then_switches_it() {
    Driver driver;
    for (const bool on : {true, false, true}) {
      driver.click("Find RFI");
      QCOMPARE(stage_names(driver).filter("flag_"), QStringList{"flag_sumthreshold"});
      QCOMPARE(driver.view().frame().score.has_value(), on);
    }
    QVERIFY(driver.workspace().pipeline().stages.front() == load_pipeline("flag").stages.front());
    driver.press(QKeySequence::Undo);
    QVERIFY(!driver.control<QToolButton>("Find RFI").isChecked());
  }

  static void every_icon_is_drawn_in_the_theme_s_colour() {
    Driver driver;
    int icons = 0;
    for (const QAbstractButton* button : driver.window().findChildren<QAbstractButton*>()) {
      if (button->icon().isNull() || !button->isVisible()) continue;
      const QImage image = button->icon().pixmap(48).toImage();
      int inked = 0;
      for (int i = 0; i < 48 * 48; ++i)
        inked +=
            image.pixelColor(i % 48, i / 48).alpha() > 0 && qGray(image.pixel(i % 48, i / 48)) > 100
                ? 1
                : 0;
      QVERIFY2(inked > 50, qPrintable(button->objectName()));
      ++icons;
    }
    QVERIFY(icons > 25);
  }
};

const bool kPanelRegistered = register_suite<PanelTest>("panel", Needs::device);

}  // namespace rfiscope::test::panel_test

#include "panel_test.moc"
