// How the window divides its room, and which panes it shows.

#include <QStatusBar>

#include "config/pipeline_file.h"
#include "gui/figure/histogram_plots.h"
#include "pixels.h"

namespace rfiscope::test::layout_test {
namespace {

constexpr Simulation kSmall{.antennas = 2, .channels = 96, .times = 64};

double area_of(QSize size) {
  return 1.0 * size.width() * size.height();
}

double pane_area(Driver& driver) {
  const gui::Figure figure = driver.view().figure();
  double area = 0;
  for (const int pane : figure.shown_panes()) area += area_of(figure.pane(pane).size());
  return area;
}

QStringList titles_of(Driver& driver) {
  QStringList titles;
  for (const Pane& pane : driver.view().frame().panes)
    titles << QString::fromStdString(pane.picture.title);
  return titles;
}

}  // namespace

class LayoutTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_waterfalls_take_most_of_the_window_data() {
    QTest::addColumn<QSize>("size");
    QTest::addColumn<double>("least");
    QTest::newRow("desktop") << QSize(1920, 1080) << 0.5;
    QTest::newRow("laptop") << QSize(1366, 768) << 0.4;
  }

  static void the_waterfalls_take_most_of_the_window() {
    const QFETCH(QSize, size);
    const QFETCH(double, least);
    Driver driver;
    driver.show_usual_panes();
    driver.window().resize(size);
    driver.settle();
    QCOMPARE(driver.window().size(), size);
    const double usual = pane_area(driver) / area_of(size);
    QVERIFY2(usual >= least, qPrintable(QString::number(usual)));

    driver.double_click(driver.view().figure().pane(1).center());
    QCOMPARE(driver.view().figure().shown_panes(), std::vector{1});
    const double filled = pane_area(driver) / area_of(size);
    qInfo("The panes take %.3f of the window, and one alone %.3f.", usual, filled);
    QVERIFY2(filled >= 0.8, qPrintable(QString::number(filled)));
    driver.press(QKeySequence("Esc"));
    QCOMPARE(pane_area(driver) / area_of(size), usual);
  }

  static void every_page_fits_a_laptop_at_twice_the_scale() {
    constexpr QSize kRoom(960, 540);
    Driver driver({}, "flag");
    driver.window().resize(kRoom);
    for (int page = 1; page <= std::ssize(kPages); ++page) {
      driver.press(QKeySequence(QString("Ctrl+%1").arg(page)));
      driver.wait_until_idle();
      QCOMPARE(driver.window().size(), kRoom);
      QVERIFY(driver.control<QToolButton>("Export…").isVisible());
    }
  }

  static void a_pane_fills_the_view_by_its_button_or_a_key_until_the_page_changes() {
    Driver driver;
    driver.click(driver.view().figure().fill_button(2).center());
    QCOMPARE(driver.view().frame().filled, 2);
    QVERIFY(driver.view().frame().panes[2].raster.grid.block == Shape(1, 1));
    driver.press(QKeySequence("F9"));
    driver.type("channels.log_max", "2");
    QCOMPARE(driver.view().frame().filled, 2);
    driver.press(QKeySequence("F11"));
    QVERIFY(!driver.view().frame().filled);

    driver.open_page("Patches");
    driver.double_click(driver.view().figure().pane(3).center());
    driver.turn_wheel(driver.view().rect().center(), 4);
    QVERIFY(driver.view().figure().viewport(3).rows.width() < 0.5);
    driver.press(QKeySequence("Ctrl+3"));
    QCOMPARE(driver.view().figure().shown_panes().size(), 4);
    QVERIFY(driver.view().viewport(Page::channels) == Viewport());
  }

  static void any_number_of_panes_leaves_no_place_empty() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.click("standardize.enabled");
    driver.click("Histograms");
    driver.show_usual_panes();
    for (const char* feature : {"phase", "gradient", "amplitude", "real", "imag", "phase"}) {
      driver.pick("channels.features", feature);
      QVERIFY2(pane_area(driver) > 0.82 * area_of(driver.view().size()), feature);
    }
    QCOMPARE(driver.view().figure().pane_count(), 7);
  }

  static void no_pane_repeats_the_input_or_shows_the_phase_of_real_data() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)), "flag");
    driver.show_usual_panes();
    QCOMPARE(titles_of(driver), QStringList({"log₁₀ amplitude", "residual", "phase"}));
    driver.choose("input", "phase");
    QCOMPARE(titles_of(driver), QStringList({"phase", "residual", "amplitude"}));
    driver.choose("input", "amplitude");

    driver.pick("Presets", "default");
    const QStringList of_real_data{"log₁₀ amplitude", "residual", "gradient", "log amplitude"};
    driver.press(QKeySequence("Alt+Left"));
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "0-0 XX");
    QCOMPARE(titles_of(driver), of_real_data);
    driver.workspace().open(
        scratch.write_array("real.h5", std::vector<float>(64 * 64, 2), {64, 64}));
    driver.settle();
    QCOMPARE(titles_of(driver), of_real_data);
    QCOMPARE(driver.view().figure().plot_count(), 2);
    driver.click("Deform");
    QCOMPARE(titles_of(driver), of_real_data);
    driver.pick("add", "Fourier transform");
    QVERIFY(titles_of(driver).contains("phase"));
  }

  static void a_histogram_opens_on_its_limits_and_zooms() {
    const Scratch scratch;
    std::vector<float> values(128 * 128);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(1 + i % 7);
    values[0] = 1e-9F;
    values[1] = 1e12F;
    Driver driver(scratch.write_array("wide.h5", values, {128, 128}));
    const auto axis = [&] { return histogram_axis(driver.view().figure(), 1); };
    const QRect plot = driver.view().figure().plot(1);
    QVERIFY(*limit_x(driver.view().figure(), 1, true) - *limit_x(driver.view().figure(), 1, false) >
            plot.width() / 2.0);

    const Range opened = axis();
    const QPoint point = plot.center() + QPoint(20, 0);
    const double share = (point.x() - plot.left()) / static_cast<double>(plot.width());
    driver.turn_wheel(point, 5);
    QVERIFY(axis().width() < opened.width() / 3);
    QVERIFY(std::abs(axis().at(share) - opened.at(share)) < 1e-9);
    const Range zoomed = axis();
    driver.drag(point, point - QPoint(plot.width() / 4, 0));
    QVERIFY(std::abs(axis().low - zoomed.at(0.25)) < zoomed.width() / 100);
    QVERIFY(driver.workspace().pipeline() == load_pipeline("default"));
    driver.double_click(point);
    QVERIFY(axis() == opened);
  }

  static void a_dataset_s_colours_suit_more_than_its_first_image() {
    const Scratch scratch;
    std::vector<float> values(16 * 8 * 8);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(1 + i);
    Driver driver(scratch.write_array("ramp.h5", values, {16, 8, 8}), "raw");
    driver.start_export(scratch.path("set.h5"), true);
    driver.wait_until_idle();
    driver.click("banner button");
    const Range limits = driver.view().figure().limits(16);
    QVERIFY(limits.low < 64 && limits.high > 15 * 64);
  }

  static void the_exported_views_are_marked() {
    Driver driver;
    driver.open_page("Augmentations");
    driver.pick("augment.views", "transposed");
    const QImage pixels = driver.pixels();
    const gui::Figure figure = driver.view().figure();
    for (int view = 0; view < 4; ++view) {
      const QPoint tab = figure.pane(view).topLeft() - QPoint(0, 3 * figure.layout().header / 2);
      QCOMPARE(pixels.pixelColor(tab) == driver.view().palette().highlight().color(),
               view % 2 == 0);
      QCOMPARE(figure.picture(view).heading.starts_with("exported"), view % 2 == 0);
    }
  }

  static void no_raster_exceeds_the_largest_texture() {
    constexpr int kLargest = 1024;
    Driver driver;
    FrameRequest request;
    driver.view().figure().set_raster_sizes(request, 4, kLargest);
    Random random(1);
    for (int round = 0; round < 1000; ++round) {
      const double width = random.uniform();
      const Shape blocks = grid_for({random.integer(1, 100'000), random.integer(1, 100'000)},
                                    {{0, width}, {1 - width, 1}}, request.pixels)
                               .blocks;
      QVERIFY(blocks.rows <= kLargest && blocks.cols <= kLargest);
    }
  }
};

const bool kLayoutRegistered = register_suite<LayoutTest>("layout", Needs::device);

}  // namespace rfiscope::test::layout_test

#include "layout_test.moc"
