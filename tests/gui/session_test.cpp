// What the window keeps of its work on an observation, and offers back.

#include "config/pipeline_file.h"
#include "gui/state/session_file.h"
#include "pixels.h"

namespace rfiscope::test::session_test {
namespace {

constexpr Simulation kSmall{.antennas = 3, .channels = 96, .times = 64};

auto state_of(Driver& driver) {
  driver.wait_until_idle();
  return std::tuple(driver.workspace().pipeline(),
                    driver.workspace().observation()->input().selection,
                    driver.view().frame().subject.waterfall->name(),
                    driver.view().frame().subject.page, driver.view().viewport(Page::channels));
}

gui::Session stored_session(Driver& driver) {
  driver.wait_until_idle();
  gui::Session session;
  session.take(gui::load_session(gui::session_path(driver.workspace().observation()->input())));
  return session;
}

/// A window that has been worked in, and is left open as a killed one's files would be.
struct Worked {
  Worked() {
    Input part = input;
    part.selection.exclude_antenna = "0";
    driver.workspace().open(part);
    driver.settle();
    driver.choose("stretch.function", "sqrt");
    driver.choose("polarisation", "YY");
    driver.turn_wheel(driver.view().figure().pane(0).center(), 3);
    driver.open_page("Patches");
    driver.wait_until_idle();
  }

  Scratch scratch;
  Input input = input_of(scratch.simulate("small.uvh5", kSmall));
  Driver driver{input};
  KeptPreferences kept;
};

}  // namespace

class SessionTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_pipeline_selection_place_and_zoom_come_back_without_a_quit() {
    Worked first;
    Driver second(input_of(first.scratch.path("./small.uvh5")));
    QVERIFY(state_of(second) != state_of(first.driver));
    QCOMPARE(second.text_of("offer"),
             "Your pipeline, selection and place from last time were kept for these data.");
    keep_picture(second.window(), "offer");
    second.click("offer button");
    QVERIFY(state_of(second) == state_of(first.driver));
    QCOMPARE(second.text_of("offer"), "");
    second.press(QKeySequence::Undo);
    QVERIFY(second.workspace().pipeline() == load_pipeline("default"));
  }

  static void the_session_of_each_release_comes_back() {
    int sessions = 0;
    for (const auto& release : std::filesystem::directory_iterator(data_path("releases"))) {
      if (!exists(release.path() / "session.json")) continue;
      const Scratch scratch;
      const Input input = input_of(scratch.path("a.uvh5"));
      copy_file(release.path() / "a.uvh5", input.files.front());
      copy_file(release.path() / "session.json", gui::session_path(input));
      const KeptPreferences kept;
      Driver driver(input);
      driver.wait_until_idle();
      driver.click("offer button");
      driver.wait_until_idle();
      QVERIFY(driver.workspace().pipeline() == load_pipeline(release.path() / "pipeline.yaml"));
      QCOMPARE(driver.workspace().observation()->input().selection.baseline, "0-1");
      QVERIFY(driver.view().frame().subject.page == Page::patches);
      ++sessions;
    }
    QVERIFY(sessions > 0);
  }

  static void a_quit_asks_nothing_and_keeps_the_last_change() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("small.uvh5", kSmall));
    {
      Driver driver(input);
      driver.wait_until_idle();
      driver.workspace().set_pipeline(load_pipeline("sam-rfi"));
      QVERIFY(driver.window().close());
    }
    const KeptPreferences kept;
    Driver driver(input);
    driver.wait_until_idle();
    driver.click("dismiss offer");
    driver.menu({"File", "Restore the last session"});
    QVERIFY(driver.workspace().pipeline() == load_pipeline("sam-rfi"));
  }

  static void a_named_pipeline_wins_and_the_tuned_one_is_still_kept() {
    Worked first;
    {
      Driver named(first.input, "sam-rfi", kDefaultMemory, backends_on(device()), true);
      named.wait_until_idle();
      named.click("offer button");
      named.wait_until_idle();
      QVERIFY(named.workspace().pipeline() == load_pipeline("sam-rfi"));
      QCOMPARE(named.view().frame().subject.waterfall->name(), "1-2 YY");
    }
    Driver third(first.input);
    third.wait_until_idle();
    third.click("offer button");
    QVERIFY(state_of(third) == state_of(first.driver));
  }

  static void a_look_at_the_data_does_not_lose_the_pipeline() {
    Worked first;
    {
      Driver looking(first.input);
      looking.wait_until_idle();
      looking.press(QKeySequence("Alt+Right"));
      looking.open_page("Compare");
    }
    Driver third(first.input);
    third.wait_until_idle();
    third.click("offer button");
    QVERIFY(third.workspace().pipeline() == first.driver.workspace().pipeline());
  }

  static void a_pipeline_that_was_replaced_without_being_restored_is_still_there() {
    Worked first;
    Driver hasty(first.input);
    hasty.wait_until_idle();
    hasty.click("normalize.enabled");
    hasty.wait_until_idle();
    Driver third(first.input);
    third.wait_until_idle();
    QVERIFY(third.text_of("offer").endsWith("The File menu has an earlier pipeline too."));
    third.click("offer button");
    QVERIFY(third.workspace().pipeline() == hasty.workspace().pipeline());
    third.menu({"File", "Restore the pipeline before that"});
    QVERIFY(third.workspace().pipeline() == first.driver.workspace().pipeline());
  }

  static void each_observation_has_its_own_session() {
    Worked first;
    const auto left = state_of(first.driver);
    first.driver.drop(first.scratch.simulate("other.uvh5", kSmall));
    first.driver.wait_until_idle();
    QCOMPARE(first.driver.text_of("offer"), "");
    first.driver.pick("Presets", "raw");
    first.driver.drop(first.scratch.path("small.uvh5"));
    first.driver.wait_until_idle();
    first.driver.click("offer button");
    QVERIFY(state_of(first.driver) == left);
  }

  static void a_second_window_saves_only_what_it_has_changed() {
    Worked first;
    Driver second(first.input);
    second.wait_until_idle();
    first.driver.choose("stretch.function", "asinh");
    first.driver.wait_until_idle();
    second.press(QKeySequence("Alt+Right"));
    QVERIFY(stored_session(second).pipeline == first.driver.workspace().pipeline());
  }

  static void a_pipeline_that_is_loaded_while_other_files_open_is_not_saved_for_the_old_ones() {
    Worked first;
    const Pipeline tuned = first.driver.workspace().pipeline();
    first.driver.workspace().open(input_of(first.scratch.simulate("other.uvh5", kSmall)));
    first.driver.workspace().set_pipeline(load_pipeline("raw"));
    // This saves at once, as the timer would if the files were slow to open.
    QVERIFY(!first.driver.window().session().holds_pipeline());
    first.driver.wait_until_idle();
    Driver second(first.input);
    QVERIFY(stored_session(second).pipeline == tuned);
  }

  static void an_option_for_reading_outlasts_a_restore() {
    Worked first;
    Input apart = first.input;
    apart.separate = true;
    Driver second(apart);
    second.wait_until_idle();
    second.click("offer button");
    const Input& restored = second.workspace().observation()->input();
    QVERIFY(restored.separate);
    QCOMPARE(restored.selection.exclude_antenna, "0");
  }

  static void suiting_the_pipeline_to_a_cube_is_not_the_user_s_change() {
    const Scratch scratch;
    Input cube = scratch.write_array("cube.h5", std::vector<float>(27, 1), {3, 3, 3});
    cube.format.cube = true;
    Driver first(cube);
    first.wait_until_idle();
    first.type("deform.rotate.angle", "90");
    first.wait_until_idle();
    const KeptPreferences kept;
    Driver second(cube);
    QVERIFY(stored_session(second).pipeline == first.workspace().pipeline());
  }

  static void a_session_that_cannot_be_read_is_reported_and_left_alone() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("small.uvh5", kSmall));
    const QString path = gui::session_path(input).c_str();
    QVERIFY(QFile::copy(scratch.write("later.json", R"({"version": 99})"), path));
    const KeptPreferences kept;
    Driver driver(input);
    driver.choose("stretch.function", "sqrt");
    driver.wait_until_idle();
    QVERIFY(driver.text_of("offer").contains("from a later rfiscope"));
    QCOMPARE(contents_of(path), R"({"version": 99})");
  }
};

const bool kSessionRegistered = register_suite<SessionTest>("session", Needs::device);

}  // namespace rfiscope::test::session_test

#include "session_test.moc"
