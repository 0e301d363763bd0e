#include <QRegularExpression>

#include "gui/figure/colour_map.h"
#include "gui/figure/still.h"
#include "pixels.h"
#include "support/images.h"

namespace rfiscope::test::view_test {
namespace {

constexpr Simulation kSmall{.antennas = 2, .channels = 96, .times = 64};

/// The share of the panes' pixels in which OpenGL and `render` disagree.
double share_unlike_render(Driver& driver) {
  const QImage drawn = driver.pixels();
  const gui::Figure figure = driver.view().figure();
  const QImage still = paint_still(figure, driver.view().palette());
  double unlike = 0;
  double all = 0;
  for (int index = 0; index < figure.pane_count(); ++index) {
    const QRect pane = figure.pane(index);
    for (int y = pane.top(); y <= pane.bottom(); ++y) {
      for (int x = pane.left(); x <= pane.right(); ++x, ++all) {
        unlike += distance(drawn.pixel(x, y), still.pixel(x, y)) > 4 ? 1 : 0;
      }
    }
  }
  return unlike / all;
}

/// "[12, 34]".
QString sample_under(Driver& driver, QPoint point) {
  driver.hover(point);
  return QRegularExpression(R"(\[\d+, \d+\])").match(driver.text_of("readout")).captured();
}

Input write_lines(const Scratch& scratch, Shape shape, std::span<const int> bright_rows) {
  std::vector<float> values(shape.samples(), 1);
  for (const int row : bright_rows) {
    std::fill_n(values.begin() + shape.offset({row, 0}), shape.cols, 1000);
  }
  return scratch.write_array("lines.h5", values, {shape.rows, shape.cols});
}

}  // namespace

class ViewTest : public QObject {
  Q_OBJECT

 private slots:
  static void the_status_bar_names_the_back_end_and_the_path() {
    Driver driver;
    const bool with_opengl =
        gui::Graphics::of_this_display().best_path != gui::DisplayPath::painted;
    QVERIFY(with_opengl || qEnvironmentVariable("RFISCOPE_DISPLAY") != "upload");
    const QString pattern = QString(R"(^%1 · \d+\.\d ms$)")
                                .arg(device() == Device::cuda ? "CUDA · .+ · interop"
                                     : with_opengl            ? "CPU · .+ · upload"
                                                              : "CPU · .+ · painted");
    QVERIFY2(driver.text_of("engine").contains(QRegularExpression(pattern)),
             qPrintable(driver.text_of("engine")));
    keep_picture(driver.window(), "built-in");
  }

  static void uploading_draws_what_interop_draws() {
    if (device() != Device::cuda) QSKIP("Only CUDA has interop.");
    const QImage linked = Driver().pixels();
    qputenv("RFISCOPE_DISPLAY", "upload");
    Driver driver;
    qunsetenv("RFISCOPE_DISPLAY");
    QVERIFY(driver.text_of("engine").contains("upload"));
    QCOMPARE(driver.pixels(), linked);
  }

  static void painting_without_opengl_shows_the_exported_values() {
    const QByteArray before = qgetenv("RFISCOPE_DISPLAY");
    qputenv("RFISCOPE_DISPLAY", "painted");
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    qputenv("RFISCOPE_DISPLAY", before);
    QVERIFY(driver.text_of("engine").contains("painted"));
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("painted.h5")));
  }

  static void drawn_pixels_are_the_exported_values() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.export_shown(scratch.path("before.h5"));
    const Exported before(scratch.path("before.h5"));
    VERIFY_NO_FAULT(mismatch_with_channels(driver, before));

    driver.choose("stretch.function", "sqrt");
    driver.choose("normalize.method", "percentile");
    driver.drag("deform.rotate.angle", 12);
    driver.drag("deform.translate.shift.1", -9);
    driver.type("patches.size.0", "40");
    QVERIFY(!mismatch_with_channels(driver, before).empty());
    VERIFY_NO_FAULT(mismatch_with_export(driver, scratch.path("after.h5")));
  }

  static void the_input_pane_tints_exactly_the_labels() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const QImage pixels = driver.pixels();
    const Image input = image_of(*driver.view().frame().subject.waterfall);
    const Range limits = driver.view().frame().panes[0].limits;
    const Shape shape = input.layout.shape;
    QVERIFY(std::ranges::count(input.masks, kLabelled) > 0);
    for (int sample = 0; sample < shape.samples(); ++sample) {
      const Point p{sample / shape.cols, sample % shape.cols};
      const double share =
          std::clamp(limits.share_of(std::log10(std::abs(input.at(p)))), 0.0, 0.999);
      const QRgb plain =
          gui::colour_map(Picture::Tone::level).pixel(static_cast<int>(256 * share), 0);
      const QRgb drawn = pixels.pixel(pixel_of(driver.view().figure().pane(0), shape, p));
      QCOMPARE(distance(drawn, plain) > 4, input.mask_bits(p) == kLabelled);
    }
  }

  static void the_four_augmentations_are_those_of_the_clicked_patch() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)), "sam-rfi");
    driver.type("patches.size.0", "32");
    driver.type("patches.size.1", "32");
    const QPoint in_patch = pixel_of(driver.view().figure().pane(2), {96, 64}, {40, 50});
    QTest::mouseClick(&driver.view(), Qt::LeftButton, {}, in_patch);
    driver.press(QKeySequence("Ctrl+4"));
    QVERIFY(driver.text_of("patch").endsWith("patch 4 of 6"));
    driver.export_shown(scratch.path("views.h5"));
    const Exported exported(scratch.path("views.h5"));
    QVERIFY(exported.origins.at(12).corner == (Point{32, 32}));
    VERIFY_NO_FAULT(mismatch_with_augmentations(driver, exported, 12));
    driver.click("next patch");
    VERIFY_NO_FAULT(mismatch_with_augmentations(driver, exported, 16));
    keep_picture(driver.window(), "augmentations");
  }

  static void one_channel_of_rfi_shows_among_thousands() {
    const Scratch scratch;
    const std::array rows{0, 1001, 2502, 4099, 6000, 8190};
    Driver driver(write_lines(scratch, {8191, 40}, rows), "raw");
    const QImage pixels = driver.pixels();
    for (int index = 0; index < 2; ++index) {
      const QRect pane = driver.view().figure().pane(index);
      QVERIFY(pane.height() < 1000);
      const QRgb quiet = pixels.pixel(pixel_of(pane, {8191, 40}, {500, 20}));
      int bright = 0;
      for (int y = pane.top(); y <= pane.bottom(); ++y) {
        bright += distance(pixels.pixel(pane.center().x(), y), quiet) > 100 ? 1 : 0;
      }
      QCOMPARE(bright, std::ssize(rows));
    }
  }

  static void a_waterfall_beyond_any_texture_pans_and_zooms_data() {
    QTest::addColumn<int>("rows");
    QTest::addColumn<int>("cols");
    QTest::newRow("65,536 channels") << 65536 << 16;
    QTest::newRow("a million times") << 4 << 1'000'000;
  }

  static void a_waterfall_beyond_any_texture_pans_and_zooms() {
    QFETCH(const int, rows);
    QFETCH(const int, cols);
    const Shape shape{rows, cols};
    const Point spike{rows * 3 / 5, cols * 7 / 9};
    std::vector<float> values(shape.samples(), 1);
    values[shape.offset(spike)] = 1000;
    const Scratch scratch;
    // A sanitizer's own memory counts against the limit, and only a part would be shown.
    Driver driver(scratch.write_array("long.h5", values, {rows, cols}), "raw", 16 * kDefaultMemory);
    QCOMPARE(driver.view().frame().subject.waterfall->layout().shape, shape);
    const QRgb quiet = driver.pixels().pixel(driver.view().figure().pane(1).center());
    const auto place = [&] {
      const QPointF point =
          driver.view().figure().point_of(1, {(spike.row + 0.5) / rows, (spike.col + 0.5) / cols});
      return QPoint(static_cast<int>(point.x()), static_cast<int>(point.y()));
    };
    const auto spike_shows = [&] {
      const QImage around = driver.pixels().copy(QRect(place() - QPoint(1, 1), QSize(3, 3)));
      int farthest = 0;
      for (int i = 0; i < 9; ++i)
        farthest = std::max(farthest, distance(around.pixel(i / 3, i % 3), quiet));
      return farthest > 100;
    };
    for (int step = 0; step < 6; ++step) {
      QVERIFY(spike_shows());
      driver.turn_wheel(place(), 8);
      driver.drag(place(), driver.view().figure().pane(1).center());
    }
    QVERIFY(spike_shows());
    QCOMPARE(sample_under(driver, place()), QString("[%1, %2]").arg(spike.row).arg(spike.col));
  }

  static void the_readout_gives_the_sample_under_the_cursor() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    const Waterfall& waterfall = *driver.view().frame().subject.waterfall;
    const std::complex<double> z = image_of(waterfall).at({70, 9});
    driver.hover(pixel_of(driver.view().figure().pane(3), {96, 64}, {70, 9}));
    const std::string text = driver.text_of("readout").toStdString();
    for (const std::string& part :
         {fmt::format("{:.7g} MHz", waterfall.group.frequencies_hz[70] / 1e6),
          std::string("UTC  [70, 9]"),
          fmt::format("|z| {:.4g}  φ {:.2f}", std::abs(z), std::arg(z)), std::string("gradient "),
          std::string("log amplitude "), std::string("phase ")}) {
      QVERIFY2(text.find(part) != std::string::npos, text.c_str());
    }
  }

  static void the_panes_zoom_and_pan_together() {
    Driver driver;
    const QRect first = driver.view().figure().pane(0);
    QCOMPARE(driver.view().figure().pane(1).size(), first.size());
    const QPoint to_next = driver.view().figure().pane(1).topLeft() - first.topLeft();
    const QPoint point = first.center() + QPoint(31, -17);
    const QString corner = sample_under(driver, first.topLeft());
    const QString anchor = sample_under(driver, point - QPoint(1, 1));

    driver.turn_wheel(point, 1);
    QVERIFY(sample_under(driver, first.topLeft()) != corner);
    driver.turn_wheel(point, 9);
    QVERIFY(driver.view().viewport(Page::channels).rows.width() < 0.1);
    const QString held = sample_under(driver, point);
    QCOMPARE(sample_under(driver, point + to_next), held);
    driver.drag(point, point + QPoint(48, 24));
    QCOMPARE(sample_under(driver, point + QPoint(48, 24) + to_next), held);
    QVERIFY(sample_under(driver, point) != held);

    driver.click("Zoom right out");
    QCOMPARE(sample_under(driver, point - QPoint(1, 1)), anchor);
    driver.turn_wheel(point, 3, Qt::ShiftModifier);
    QVERIFY(driver.view().viewport(Page::channels).rows == (Range{0, 1}));
    QVERIFY(driver.view().viewport(Page::channels).cols.width() < 0.5);
  }

  static void the_window_and_render_draw_alike() {
    constexpr double kEdgePixels = 0.01;  // Float and double may round a texel's edge apart.
    Driver driver;
    driver.type("deform.rotate.angle", "25");
    const QImage by_maximum = driver.pixels();
    QVERIFY(share_unlike_render(driver) < kEdgePixels);
    driver.choose("shrink", "the mean");
    QVERIFY(driver.pixels() != by_maximum);
    QVERIFY(share_unlike_render(driver) < kEdgePixels);
    driver.turn_wheel(driver.view().figure().pane(1).center() + QPoint(40, 10), 6);
    QVERIFY(share_unlike_render(driver) < kEdgePixels);
    const QImage upright = driver.pixels();
    driver.press(QKeySequence("Ctrl+T"));
    QVERIFY(driver.pixels() != upright);
    QVERIFY(share_unlike_render(driver) < kEdgePixels);
  }
};

const bool kViewRegistered = register_suite<ViewTest>("view", Needs::device);

}  // namespace rfiscope::test::view_test

#include "view_test.moc"
