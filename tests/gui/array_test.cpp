// The Inspect page, and the Overview's antennas.

#include <QClipboard>
#include <QGuiApplication>

#include "edit_array.h"
#include "pixels.h"
#include "storage/hdf5/node.h"
#include "support/images.h"

namespace rfiscope::test::array_test {
namespace {

constexpr Simulation kArray{.antennas = 6, .channels = 48, .times = 32, .pols = 4, .amount = 0};
constexpr Shape kShape{48, 32};
constexpr int kLoud = 4;

/// Simulates an array in which the baselines of antenna kLoud are ten times too strong.
QString with_loud_antenna(const Scratch& scratch) {
  const QString path = scratch.simulate("array.uvh5", kArray);
  std::vector<bool> loud;
  {
    const hdf5::Node file = hdf5::Node::open_file(path.toStdString());
    const auto second = file.open("Header/ant_2_array").read<int>();
    for (const int first : file.open("Header/ant_1_array").read<int>())
      loud.push_back(first == kLoud || second[loud.size()] == kLoud);
  }
  edit_array<float>(path, "Data/visdata", [&](std::vector<float>& values) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] *= loud[i / (values.size() / loud.size())] ? 10 : 1;
  });
  return path;
}

/// Makes the last 16 channels window 0, and the others window 1.
void split_in_two_windows(const QString& path) {
  edit_array<int>(path, "Header/flex_spw_id_array",
                  [](std::vector<int>& ids) { std::fill_n(ids.begin(), 32, 1); });
  const hdf5::Node header = hdf5::Node::open_for_update(path.toStdString()).open("Header");
  H5Ldelete(header.id(), "spw_array", H5P_DEFAULT);
  header.write("spw_array", std::vector{0, 1});
}

void open_overview(Driver& driver) {
  driver.open_page("Overview");
  driver.wait_until_idle();
}

float shown_at(Driver& driver, int pane, Point p) {
  const Frame& frame = driver.view().frame();
  return value_at(*frame.backend, frame.panes.at(pane).picture, p).value();
}

}  // namespace

class ArrayTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_polarisations_stand_side_by_side_as_data_or_residuals() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("array.uvh5", kArray));
    Driver driver(input);
    driver.press(QKeySequence("Ctrl+2"));
    driver.press(QKeySequence("Alt+Right"));
    Observation observation(input);
    const auto stored = [&](int pol) {
      return read_image(observation, observation.groups()[2], pol);
    };
    const gui::Figure figure = driver.view().figure();
    QCOMPARE(figure.pane_count(), 4);
    QCOMPARE(figure.picture(0).heading, "0-2 (S0–S2) XX: log₁₀ amplitude");
    for (int pol = 0; pol < 4; ++pol) {
      QCOMPARE(figure.pane(pol).top(), figure.pane(0).top());
      QVERIFY(figure.limits(pol) == figure.limits(0));
      QVERIFY(std::abs(shown_at(driver, pol, {9, 5}) / std::abs(stored(pol).at({9, 5})) - 1) <
              1e-5);
    }
    driver.click("inspect residual");
    for (int pol = 0; pol < 4; ++pol)
      QVERIFY(std::abs(shown_at(driver, pol, {9, 5}) /
                           std::abs(run_on("whiten", stored(pol)).at({9, 5})) -
                       1) < 1e-3);
  }

  static void the_inspected_data_have_the_flaggers_labels() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("array.uvh5", kArray)), "flag");
    driver.open_page("Inspect");
    driver.type("flag_ranges.ranges", "10-11ch");
    for (const auto& [channel, labelled] : {std::pair(10, true), std::pair(20, false)}) {
      driver.hover(pixel_of(driver.view().figure().pane(3), kShape, {channel, 7}));
      QCOMPARE(driver.text_of("readout").endsWith("labelled"), labelled);
    }
  }

  static void a_stroke_labels_the_polarisation_that_it_is_painted_on() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("array.uvh5", kArray)));
    driver.open_page("Inspect");
    driver.press(QKeySequence("Ctrl+P"));
    const QPoint middle = driver.view().figure().pane(2).center();
    driver.drag(middle, middle + QPoint(20, 0));
    const Edits& edits = *driver.workspace().edits().edits();
    QCOMPARE(edits.size(), 1);
    QVERIFY(edits.front().pol == "XY");
    QCOMPARE(driver.view().frame().subject.page, Page::inspect);
  }

  static void the_arrow_keys_still_work_after_an_antenna_is_labelled() {
    const Scratch scratch;
    Driver driver(input_of(with_loud_antenna(scratch)));
    open_overview(driver);
    driver.click_row("antennas", 0);
    driver.click("label antenna");
    driver.wait_until_idle();
    driver.open_page("Channels");
    driver.press(QKeySequence("Right"));
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "0-2 XX");
  }

  static void the_windows_lie_on_one_axis_by_rising_frequency() {
    const Scratch scratch;
    const QString path = scratch.simulate("array.uvh5", kArray);
    Observation unsplit(input_of(path));
    const Image expected = read_image(unsplit, unsplit.groups()[1], 1);
    const double hertz = unsplit.groups()[1].frequencies_hz[40];
    QFile::copy(path, scratch.path("two.uvh5"));
    split_in_two_windows(scratch.path("two.uvh5"));

    Driver driver(input_of(scratch.path("two.uvh5")));
    driver.choose("polarisation", "YY");
    driver.open_page("Inspect");
    driver.click("inspect windows");
    QCOMPARE(driver.view().frame().joined->windows.front().spw, 1);
    for (int i = 0; i < kShape.samples(); i += 7) {
      const Point p{i / kShape.cols, i % kShape.cols};
      QVERIFY(std::abs(shown_at(driver, 0, p) / std::abs(expected.at(p)) - 1) < 1e-5);
    }
    driver.hover(pixel_of(driver.view().figure().pane(0), kShape, {40, 3}));
    QVERIFY(driver.text_of("readout").toStdString().starts_with(
        fmt::format("{:.7g} MHz", hertz / 1e6)));
    driver.click("inspect residual");
    QVERIFY(driver.view().frame().panes[0].picture.heading.ends_with("in 2 windows: residual"));
    keep_picture(driver.window(), "windows");
  }

  static void the_matrix_shows_a_loud_antenna_and_opens_a_baseline() {
    const Scratch scratch;
    Driver driver(input_of(with_loud_antenna(scratch)));
    open_overview(driver);
    QCOMPARE(driver.text_of("antenna findings"), "Antenna 4 (S4) stands out: noisy.");
    QCOMPARE(column_of(driver, "antennas", 3).front(), "noisy");
    const int matrix = driver.view().figure().pane_count() - 1;
    QVERIFY(std::abs(shown_at(driver, matrix, {1, kLoud}) - 10) < 1);
    QVERIFY(std::abs(shown_at(driver, matrix, {1, 2})) < 1);

    const QPoint cell = pixel_of(driver.view().figure().pane(matrix), {6, 6}, {kLoud, 2});
    driver.hover(cell);
    QVERIFY(driver.text_of("readout").startsWith("2-4 (S2–S4)"));
    driver.click(cell);
    QVERIFY(driver.view().frame().subject.page == Page::channels);
    QCOMPARE(driver.control<QToolButton>("baseline").text(), "2-4 (S2–S4)");

    open_overview(driver);
    driver.click("open antenna");
    QCOMPARE(column_of(driver, "baselines", 0).filter("S4").size(), 6);
    QCOMPARE(column_of(driver, "baselines", 0).size(), 6);
  }

  static void labelling_an_antenna_reaches_all_its_data_in_one_step() {
    const Scratch scratch;
    const QString path = with_loud_antenna(scratch);
    split_in_two_windows(path);
    Driver driver(input_of(path), "raw");
    open_overview(driver);
    driver.click_row("antennas", 2);
    driver.click("label antenna");
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("antenna findings"), "Antennas 1 (S1) and 4 (S4) stand out.");
    const int occupancy = driver.view().figure().pane_count() - 2;
    QCOMPARE(shown_at(driver, occupancy, {1, 3}), 100);
    QCOMPARE(shown_at(driver, occupancy, {2, 3}), 0);

    driver.answer_with_path(QKeySequence("Ctrl+Shift+S"), scratch.path("flags.h5"));
    driver.wait_until_idle();
    Observation flags(input_of(scratch.path("flags.h5")));
    for (const WaterfallGroup& group : flags.groups()) {
      const bool its_own = group.baseline.ant1 == 1 || group.baseline.ant2 == 1;
      QCOMPARE(std::ranges::count(read_image(flags, group, 3).masks, kLabelled),
               its_own ? group.layout().samples() : 0);
    }
    driver.press(QKeySequence::Undo);
    QVERIFY(driver.workspace().edits().edits()->empty());
  }

  static void an_excluded_antenna_is_in_neither_the_export_nor_the_copied_command() {
    const Scratch scratch;
    Driver driver(input_of(with_loud_antenna(scratch)));
    driver.choose("polarisation", "YY");
    open_overview(driver);
    driver.click("exclude antenna");
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("antenna findings"),
             "No antenna stands out. The selection excludes 4.");
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "0-1 YY");

    driver.start_export(scratch.path("window.h5"), true);
    driver.wait_until_idle();
    driver.press(QKeySequence("Ctrl+Alt+E"));
    QVERIFY(QGuiApplication::clipboard()->text().contains("--exclude-antenna 4"));
    QVERIFY(run_copied_command(scratch));
    for (const char* name : {"window.h5", "patches.h5"}) {
      const auto file = hdf5::Node::open_file(scratch.path(name).toStdString());
      for (const char* end : {"origin/ant1", "origin/ant2"}) {
        const std::vector<int> antennas = file.open(end).read<int>();
        QCOMPARE(antennas.size(), 15 * 4);
        QCOMPARE(std::ranges::count(antennas, kLoud), 0);
      }
    }
    driver.press(QKeySequence::Undo);
    QCOMPARE(driver.workspace().observation()->input().selection.exclude_antenna, "");
    driver.press(QKeySequence("Ctrl+Shift+Z"));
    QCOMPARE(driver.workspace().observation()->input().selection.exclude_antenna, "4");
    driver.wait_until_idle();
    driver.click("include antennas");
    driver.wait_until_idle();
    QCOMPARE(driver.text_of("antenna findings"), "Antenna 4 (S4) stands out: noisy.");
  }

  static void the_selection_is_ticked_from_what_the_file_has() {
    const Scratch scratch;
    const QString path = scratch.simulate("array.uvh5", kArray);
    split_in_two_windows(path);
    Driver driver(input_of(path));
    QStringList ticked;
    driver.answer([&] { driver.click("Select"); },
                  [&](QWidget& dialog) {
                    for (const auto& [option, entry] :
                         {std::pair("--spw", 1), {"--antenna", 5}, {"--pol", 1}, {"--pol", 2}}) {
                      auto* box = dialog.findChild<QLineEdit*>(option);
                      // A list stays open for the next tick.
                      if (box->text().isEmpty()) {
                        if (QWidget* open = QApplication::activePopupWidget()) open->close();
                        QTest::mouseClick(box->findChild<QToolButton*>(), Qt::LeftButton);
                      }
                      auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
                      ticked << menu->actions().at(entry)->text().section(" from", 0, 0);
                      QTest::mouseClick(menu, Qt::LeftButton, {},
                                        menu->actionGeometry(menu->actions().at(entry)).center());
                    }
                    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
                    keep_picture(dialog, "select");
                    QTest::keyClick(&dialog, Qt::Key_Return);
                  });
    QCOMPARE(ticked, QStringList({"1: 32 channels", "5 (S5)", "YY", "XY"}));
    const Waterfall& shown = *driver.view().frame().subject.waterfall;
    QCOMPARE(shown.name(), "0-5 YY");
    QCOMPARE(shown.group.pols.size(), 2);
    QCOMPARE(shown.layout().shape.rows, 32);
  }
};

const bool kArrayRegistered = register_suite<ArrayTest>("array", Needs::device);

}  // namespace rfiscope::test::array_test

#include "array_test.moc"
