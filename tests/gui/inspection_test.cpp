// The composite, the profiles, the gallery, the overview and the transmitters in the window.

#include <QHeaderView>
#include <QRegularExpression>
#include <QTableWidget>

#include "edit_array.h"
#include "gui/figure/colour_map.h"
#include "gui/figure/profile_plots.h"
#include "gui/preferences.h"
#include "gui/theme.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::inspection_test {
namespace {

constexpr Simulation kSmall{.antennas = 4, .channels = 96, .times = 64, .seed = 2};
constexpr Shape kShape{96, 64};

/// Returns the listed baselines, without their antennas' names.
QStringList listed_baselines(Driver& driver) {
  return column_of(driver, "baselines", 0).replaceInStrings(QRegularExpression(" .*"), "");
}

void click_heading(Driver& driver, int column) {
  const QHeaderView* header = driver.control<QTableView>("baselines").horizontalHeader();
  QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                    {header->sectionViewportPosition(column) + 12, 8});
}

/// Delays a UVH5 file's times by an hour, from the time `first` on.
void delay_times(const QString& path, int first) {
  edit_array<double>(path, "Header/time_array", [=](std::vector<double>& times) {
    for (double& time : std::span(times).subspan(10 * first)) time += 1.0 / 24;
  });
}

bool is_in_view(Driver& driver, Point sample, Shape shape) {
  const auto [rows, cols] = driver.view().viewport(Page::channels);
  const auto holds = [](Range view, double share) { return share > view.low && share < view.high; };
  return driver.view().frame().subject.page == Page::channels && rows.width() < 0.5 &&
         holds(rows, (sample.row + 0.5) / shape.rows) &&
         holds(cols, (sample.col + 0.5) / shape.cols);
}

}  // namespace

class InspectionTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_residual_is_beside_the_input_and_reads_as_whiten_gives_it() {
    const Scratch scratch;
    Simulation quiet = kSmall;
    quiet.amount = 0;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", quiet)), "sam-rfi");
    QVERIFY(gui::Preferences().display().residual);
    driver.press(QKeySequence("Alt+U"));
    QCOMPARE(driver.view().figure().pane_count(), 5);
    QCOMPARE(driver.view().figure().pane(1).top(), driver.view().figure().pane(0).top());
    const Image whitened = run_on("whiten", image_of(*driver.view().frame().subject.waterfall));
    const auto shown_at = [&](Point p) {
      driver.hover(driver.view()
                       .figure()
                       .point_of(0, {(p.row + 0.5) / kShape.rows, (p.col + 0.5) / kShape.cols})
                       .toPoint());
      return QRegularExpression("residual ([0-9.e-]+)σ")
          .match(driver.text_of("readout"))
          .captured(1)
          .toDouble();
    };
    for (const Point p : {Point{20, 10}, {70, 45}})
      QVERIFY(std::abs(shown_at(p) / std::abs(whitened.at(p)) - 1) < 1e-3);

    driver.pick("add", "Inject RFI");
    driver.type("inject.amount", "4");
    const Frame& frame = driver.view().frame();
    float greatest = 0;
    for (int i = 0; i < kShape.samples(); ++i)
      greatest = std::max(greatest, value_at(*frame.backend, frame.panes[1].picture,
                                             {i / kShape.cols, i % kShape.cols})
                                        .value());
    QVERIFY(greatest > 20);
  }

  static void the_flagged_share_and_the_overview_follow_the_flagger() {
    const Scratch scratch;
    Simulation quiet = kSmall;
    quiet.amount = 0;
    Driver driver(input_of(scratch.simulate("quiet.uvh5", quiet)), "flag");
    driver.type("flag_ranges.ranges", "12-23ch");
    QVERIFY(driver.text_of("score").startsWith("12.5"));
    QVERIFY(driver.text_of("score").contains("times the outliers of noise"));
    driver.tab("pages", "Overview");
    driver.wait_until_idle();
    QCOMPARE(column_of(driver, "worst channels", 2).count("100%"), 12);
  }

  static void the_composite_has_the_exported_channels_as_red_green_and_blue() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.click("standardize.enabled");
    driver.export_shown(scratch.path("unit.h5"));
    const Image exported = Exported(scratch.path("unit.h5")).images.at(0);
    driver.click("standardize.enabled");
    driver.click("RGB");
    const QImage pixels = driver.pixels();
    for (int i = 0; i < kShape.samples(); ++i) {
      const Point p{i / kShape.cols, i % kShape.cols};
      const auto level = [&](int plane) { return qRound(255 * exported.at(p, plane).real()); };
      QVERIFY(distance(pixels.pixel(pixel_of(driver.view().figure().pane(1), kShape, p)),
                       qRgb(level(0), level(1), level(2))) <= 2);
    }
    keep_picture(driver.window(), "composite");
  }

  static void the_input_is_shown_as_any_of_its_parts() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const std::complex<float> z = image_of(*driver.view().frame().subject.waterfall).at({9, 5});
    for (const auto& [part, expected] :
         {std::pair("phase", std::arg(z)), std::pair("real", z.real()),
          std::pair("imag", z.imag())}) {
      driver.choose("input", part);
      const float shown =
          value_at(driver.workspace().backend(), driver.view().frame().panes[0].picture, {9, 5})
              .value();
      QVERIFY2(std::abs(shown - expected) < 1e-5 * (1 + std::abs(z)), part);
    }
  }

  static void gaps_in_time_are_marked() {
    const Scratch scratch;
    const QString path = scratch.simulate("small.uvh5", kSmall);
    delay_times(path, 20);
    Driver driver(input_of(path));
    QCOMPARE(driver.view().frame().breaks.size(), 1);
    const QImage pixels = driver.pixels();
    const QRect pane = driver.view().figure().pane(2);
    const auto white_near = [&](double time) {
      int white = 0;
      const int x = pane.left() + qRound(pane.width() * time / 64);
      for (int i = 0; i < 3 * pane.height(); ++i)
        white += pixels.pixel(x - 1 + i % 3, pane.top() + i / 3) == qRgb(255, 255, 255) ? 1 : 0;
      return white;
    };
    QVERIFY(white_near(20) > pane.height() / 5);
    QCOMPARE(white_near(30), 0);
  }

  static void the_profiles_line_up_with_the_pane_under_the_cursor() {
    const Scratch scratch;
    std::vector<float> values(kShape.samples(), 1);
    for (int i = 0; i < kShape.samples(); ++i)
      values[i] = i / kShape.cols == 70 ? 500.F : i % kShape.cols == 20 ? 50.F : 1;
    Driver driver(scratch.write_array("cross.h5", values, {96, 64}), "raw");
    driver.click("Plots");
    const QRgb curve = gui::clean_colour(driver.view().palette()).rgb();
    for (const int pane : {0, 1}) {
      driver.hover(driver.view().figure().pane(pane).center());
      driver.turn_wheel(driver.view().figure().pane(pane).center(), 1);
      const QImage pixels = driver.pixels();
      const gui::Figure figure = driver.view().figure();
      QCOMPARE(figure.frame().profiles->pane, pane);
      QVERIFY(!figure.frame().profiles->spectrum.at_cursor.empty());
      const auto reach = [&](double row, double col) {
        const QPoint point = figure.point_of(pane, {row / 96, col / 64}).toPoint();
        const QRect side = side_profile_rect(figure);
        const QRect top = top_profile_rect(figure);
        QPoint farthest(-1, -1);
        for (int x = 0; x < side.width(); ++x)
          farthest.rx() = pixels.pixel(side.left() + x, point.y()) == curve ? x : farthest.x();
        for (int y = 0; y < top.height(); ++y)
          farthest.ry() = pixels.pixel(point.x(), top.bottom() - y) == curve ? y : farthest.y();
        return farthest;
      };
      QVERIFY(reach(70.5, 20.5).x() > reach(72.5, 22.5).x() + 20);
      QVERIFY(reach(70.5, 20.5).y() > reach(72.5, 22.5).y());
    }
    driver.click("Plots");
    QVERIFY(driver.view().figure().layout().side_band.isEmpty());
  }

  static void the_gallery_shows_the_export_and_finds_its_patches() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)), "sam-rfi");
    driver.type("patches.size.1", "16");
    driver.pick("augment.views", "transposed");
    driver.pick("augment.views", "transposed and reversed");
    driver.type("patches.size.0", "16");
    driver.export_shown(scratch.path("patches.h5"));
    const Exported exported(scratch.path("patches.h5"));
    driver.tab("pages", "Patches");
    QCOMPARE(driver.text_of("patch"), "1–24 of 48");
    driver.click("next patch");
    driver.drag("opacity", -250);

    const QImage pixels = driver.pixels();
    const gui::Figure figure = driver.view().figure();
    for (int i = 0; i < 24 * 256; ++i) {
      const int pane = 1 + i / 256;
      const Point p{i / 16 % 16, i % 16};
      const double share = std::clamp(
          figure.limits(pane).share_of(exported.images[23 + pane].at(p, 1).real()), 0.0, 0.999);
      QVERIFY(
          distance(pixels.pixel(pixel_of(figure.pane(pane), {16, 16}, p)),
                   gui::colour_map(Picture::Tone::level).pixel(static_cast<int>(256 * share), 0)) <=
          4);
    }

    driver.choose("order", "by RFI share");
    const auto labels = [](const Image& image) {
      return std::ranges::count(image.masks, kLabelled);
    };
    const auto worst =
        std::ranges::max_element(exported.images, {}, labels) - exported.images.begin();
    driver.click(driver.view().figure().pane(1).center());
    QCOMPARE(driver.workspace().subject().gallery_page.chosen, worst);
    const Point corner = exported.origins[worst].corner;
    const QPointF edge = driver.view().figure().point_of(
        0, {(corner.row + 8.0) / 96, (corner.col + (corner.col > 0 ? 0.0 : 16)) / 64});
    QCOMPARE(driver.pixels().pixel(edge.toPoint()), qRgb(255, 255, 255));

    driver.choose("order", "as exported");
    driver.click(pixel_of(driver.view().figure().pane(0), kShape, {90, 60}));
    QCOMPARE(driver.workspace().subject().gallery_page.chosen, 46);
    QCOMPARE(driver.text_of("patch"), "25–48 of 48");
    driver.drag("opacity", 100);
    keep_picture(driver.window(), "gallery");
  }

  static void the_noise_spectrum_s_threshold_labels_every_baseline() {
    const Scratch scratch;
    const Input input = input_of(scratch.simulate("small.uvh5", kSmall));
    scratch.write("small.uvh5.edits.yaml", "edits: [{label: false, boxes: [[0, 95]]}]");
    Driver driver(input);
    driver.tab("pages", "Overview");
    driver.wait_until_idle();
    QCOMPARE(column_of(driver, "baselines", 2), QStringList(10, "0%"));
    const QString before = driver.text_of("findings");
    driver.type("threshold", "30");
    QVERIFY(driver.text_of("findings") != before);
    const std::shared_ptr<const Findings> findings = driver.view().frame().findings;
    driver.click("label the mask");
    driver.wait_until_idle();
    keep_picture(driver.window(), "overview");

    driver.start_export(scratch.path("all.h5"), true);
    driver.wait_until_idle();
    const Exported exported(scratch.path("all.h5"));
    QCOMPARE(exported.images.size(), 20);
    for (const Image& image : exported.images) {
      QVERIFY(std::ranges::count(image.masks, kLabelled) > 0);
      for (int i = 0; i < kShape.samples(); ++i) {
        const Point p{i / kShape.cols, i % kShape.cols};
        QCOMPARE(image.mask_bits(p) == kLabelled, findings->noise.masked(p));
      }
    }
    QVERIFY(!column_of(driver, "baselines", 2).contains("0%"));
    driver.press(QKeySequence("Ctrl+Z"));
    driver.wait_until_idle();
    QCOMPARE(column_of(driver, "baselines", 2), QStringList(10, "0%"));
  }

  static void a_click_in_the_overview_goes_to_the_place() {
    const Scratch scratch;
    Driver driver;
    constexpr Shape kBuiltIn{512, 512};
    const auto open_overview = [&] {
      driver.press(QKeySequence("Ctrl+1"));
      driver.wait_until_idle();
      return driver.view().figure();
    };
    driver.click(pixel_of(open_overview().pane(1), kBuiltIn, {400, 100}));
    QVERIFY(is_in_view(driver, {400, 100}, kBuiltIn) && !is_in_view(driver, {400, 300}, kBuiltIn));
    driver.click(pixel_of(open_overview().pane(2), {512, 6}, {50, 4}));
    QVERIFY(is_in_view(driver, {50, 500}, kBuiltIn));
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "1-3 XX");
    driver.click(open_overview().plot(0).center());
    QVERIFY(is_in_view(driver, {256, 0}, kBuiltIn));

    open_overview();
    const QString worst = column_of(driver, "worst channels", 0).front();
    const Image image = image_of(*driver.view().frame().subject.waterfall);
    QCOMPARE(
        std::ranges::count(std::span(image.masks).subspan(512 * worst.toInt(), 512), kLabelled),
        512);
    driver.answer([&] { driver.click("save table"); },
                  [&](QWidget& dialog) { enter_path(dialog, scratch.path("worst")); });
    driver.wait_until_idle();
    const QList<QByteArray> lines = contents_of(scratch.path("worst.csv")).split('\n');
    QCOMPARE(lines.size(), 514);
    QVERIFY(lines[1].startsWith("0," + worst.toUtf8() + "," +
                                QByteArray::number(100 + worst.toInt() * 100.0 / 512, 'g', 12) +
                                ",1,"));
    driver.click_row("worst channels", 0);
    QVERIFY(is_in_view(driver, {worst.toInt(), 0}, kBuiltIn));

    const QRect antennas = open_overview().plot(1);
    driver.click(QPoint(antennas.right() - 5, antennas.center().y()));
    QCOMPARE(listed_baselines(driver).filter("3").size(), 4);
    QCOMPARE(listed_baselines(driver).size(), 4);
  }

  static void baselines_sort_and_filter_by_length_and_share() {
    const Scratch scratch;
    const QString path = scratch.simulate("small.uvh5", kSmall);
    scratch.write("small.uvh5.edits.yaml",
                  "edits: [{label: true, baseline: [1, 2], boxes: [[0, 70]]}]");
    Driver driver(input_of(path));
    driver.wait_until_idle();
    const std::vector<Simulator::Position> places = Simulator(kSmall).positions();
    std::multimap<double, QString> by_length;
    for (int i = 0; i < 16; ++i) {
      if (i / 4 < i % 4)
        by_length.emplace(
            std::hypot(places[i / 4][0] - places[i % 4][0], places[i / 4][1] - places[i % 4][1]),
            QString("%1-%2").arg(i / 4).arg(i % 4));
    }
    click_heading(driver, 1);
    QCOMPARE(listed_baselines(driver).back(), by_length.rbegin()->second);
    QCOMPARE(column_of(driver, "baselines", 1).back(),
             QString("%1 m").arg(qRound(by_length.rbegin()->first)));
    driver.type("filter", QString("> 1 m <%1m").arg(by_length.begin()->first + 0.01));
    QCOMPARE(listed_baselines(driver), QStringList{by_length.begin()->second});
    driver.type("filter", ">50%");
    QCOMPARE(listed_baselines(driver), QStringList{"1-2"});
    driver.type("filter", "2");
    click_heading(driver, 2);
    QCOMPARE(listed_baselines(driver).back(), "1-2");
    driver.click_row("baselines", 3);
    QCOMPARE(driver.view().frame().subject.waterfall->name(), "1-2 XX");
  }

  static void transmitters_are_named_from_a_table_that_can_be_replaced() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const auto readout = [&] {
      driver.hover(pixel_of(driver.view().figure().pane(2), kShape, {36, 9}));
      return driver.text_of("readout");
    };
    const QImage plain = driver.pixels();
    driver.click("Bands");
    QVERIFY(driver.pixels() != plain);
    keep_picture(driver.window(), "bands");
    QVERIFY(readout().startsWith("137.5 MHz") && readout().contains("ORBCOMM"));

    const auto load = [&](const QString& table) {
      driver.answer([&] { driver.menu({"View", "Transmitters", "Load a table…"}); },
                    [&](QWidget& dialog) { enter_path(dialog, table); });
    };
    load(scratch.write("ours.csv", "name,low_mhz,high_mhz\n<b>Ours,137,138\n"));
    QVERIFY(readout().contains("<b>Ours") && !readout().contains("ORBCOMM"));
    load(scratch.write("bad.csv", "name,low_mhz,high_mhz\nBad,x,138\n"));
    QVERIFY(driver.text_of("banner").contains("bad.csv, line 2: low_mhz is 'x'"));
    QVERIFY(readout().contains("Ours"));
  }
};

const bool kInspectionRegistered = register_suite<InspectionTest>("inspection", Needs::device);

}  // namespace rfiscope::test::inspection_test

#include "inspection_test.moc"
