// The export dialog, and datasets, predictions and configs in the window.

#include <QApplication>
#include <QCheckBox>
#include <QLabel>

#include "gui/figure/colour_map.h"
#include "gui/panels/parameter_editor.h"
#include "pixels.h"
#include "storage/npy_header.h"
#include "support/images.h"

namespace rfiscope::test::datasets_test {
namespace {

constexpr Simulation kSmall{.antennas = 2, .channels = 96, .times = 64};

/// Returns the dialog's forecast.
QString export_with(Driver& driver, const QString& path, int format, const QString& splits) {
  QString forecast;
  driver.answer(QKeySequence("Ctrl+E"), [&](QWidget& dialog) {
    for (int step = 0; step < format; ++step)
      QTest::keyClick(dialog.findChild<QComboBox*>("format"), Qt::Key_Down);
    QTest::keyClicks(dialog.findChild<QLineEdit*>("splits"), splits);
    auto* output = dialog.findChild<QLineEdit*>("output");
    output->clear();
    QTest::keyClicks(output, path);
    const auto* label = dialog.findChild<QLabel*>("forecast");
    if (QTest::qWaitFor([&] { return !label->text().contains("Counting"); }, 60000))
      forecast = label->text();
    keep_picture(dialog, "export");
    QTest::keyClick(output, Qt::Key_Return);
  });
  driver.wait_until_idle();
  return forecast;
}

}  // namespace

class DatasetsTest : public QObject {
  Q_OBJECT

 private slots:
  static void each_format_is_foretold_written_and_opened_in_the_gallery() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.type("patches.size.0", "16");
    driver.type("patches.size.1", "16");
    export_with(driver, scratch.path("plain.h5"), 0, "");
    const Exported exported(scratch.path("plain.h5"));
    double labelled = 0;
    for (const Image& image : exported.images)
      labelled += static_cast<double>(std::ranges::count(image.masks, kLabelled));
    const QString shares = QString("100% of the samples are valid, and %1% of those are labelled.")
                               .arg(100 * labelled / (144 * 256), 0, 'g', 3);
    driver.drag("opacity", -250);
    for (int format = 0; format < 3; ++format) {
      const QString path = scratch.path(QString("data%1").arg(format));
      const QString forecast = export_with(driver, path, format, "");
      QVERIFY2(forecast.contains(QRegularExpression(
                   R"(^At most 144 images of 3 x 16 x 16, 5\d\d kB\. The disk has .+ free\.\n)")),
               qPrintable(forecast));
      QCOMPARE(forecast.section('\n', 1), shares);
      driver.drop(path);
      QCOMPARE(driver.text_of("patch"), "1–24 of 144");
      driver.click("next patch");
      driver.choose("channel", "phase");
      const QImage pixels = driver.pixels();
      const gui::Figure figure = driver.view().figure();
      for (int i = 0; i < 24 * 256; ++i) {
        const int pane = 1 + i / 256;
        const Point p{i / 16 % 16, i % 16};
        const double share = std::clamp(
            figure.limits(pane).share_of(exported.images[23 + pane].at(p, 2).real()), 0.0, 0.999);
        const QRgb expected =
            gui::colour_map(Picture::Tone::phase).pixel(static_cast<int>(256 * share), 0);
        QVERIFY(distance(pixels.pixel(pixel_of(figure.pane(pane), {16, 16}, p)), expected) <= 4);
      }
      driver.choose("order", "by RFI share");
      const auto worst = std::ranges::max_element(exported.images, {}, [](const Image& image) {
        return std::ranges::count(image.masks, kLabelled);
      });
      driver.click(driver.view().figure().pane(1).center());
      QVERIFY(driver.view().frame().panes[0].picture.heading.starts_with(
          fmt::format("{}: ", worst - exported.images.begin())));
      driver.choose("order", "as exported");
      driver.click("close source");
      QVERIFY(!driver.view().frame().thumbnails);
    }
  }

  static void splits_are_counted_beforehand_and_chosen_in_the_gallery() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    driver.type("patches.size.1", "8");
    QVERIFY(export_with(driver, scratch.path("data"), 2, "train=0.75,test=0.25")
                .startsWith("At most 36 images in train and 12 images in test of 3 x 96 x 8"));
    driver.pick("Presets", "raw");
    driver.drop(scratch.path("data"));
    keep_picture(driver.window(), "dataset");
    driver.choose("split", "test");
    QCOMPARE(driver.text_of("patch"), "1–12 of 12");
    driver.menu({"Pipeline", "Use the shown dataset's"});
    QCOMPARE(driver.workspace().pipeline().stages.at(4)["size"].numbers,
             (std::vector<double>{128, 8}));
  }

  static void every_control_has_a_title() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    for (const Stage& stage : driver.workspace().pipeline().stages)
      driver.click(QString::fromStdString(stage.name + ".fold"));
    const auto editors = driver.window().findChildren<gui::ParameterEditor*>();
    QVERIFY(!editors.empty());
    for (const gui::ParameterEditor* editor : editors) {
      const auto* label = editor->findChild<QLabel*>();
      const QString title =
          label != nullptr ? label->text() : editor->findChild<QCheckBox*>()->text();
      QVERIFY2(title.contains(QRegularExpression("^[A-Z]")), qPrintable(editor->toolTip()));
    }
  }

  static void predictions_are_overlaid_and_scored_with_a_live_threshold() {
    const Scratch scratch;
    Driver driver(input_of(scratch.simulate("small.uvh5", kSmall)));
    export_with(driver, scratch.path("data.h5"), 0, "");
    // Right where they are sure, and wrong in the first time where they are not.
    std::vector<float> guesses;
    for (const Image& image : Exported(scratch.path("data.h5")).images) {
      for (std::size_t i = 0; i < image.masks.size(); ++i)
        guesses.push_back(image.masks[i] == kLabelled ? 0.9F : i % 64 == 0 ? 0.6F : 0);
    }
    const QString path = scratch.write(
        "guesses.npy",
        QByteArray::fromStdString(NpyHeader{"<f4", false, {6, 96, 64}}.text()) +
            QByteArray(reinterpret_cast<const char*>(guesses.data()), 4 * std::ssize(guesses)));
    driver.answer([&] { driver.menu({"File", "Open predictions…"}); },
                  [&](QWidget& first) {
                    QTimer::singleShot(200, [&] {
                      enter_path(*QApplication::activeModalWidget(), scratch.path("data.h5"));
                    });
                    enter_path(first, path);
                  });
    driver.choose("polarisation", "YY");
    const Image image = image_of(*driver.view().frame().subject.waterfall);
    std::int64_t wrong = 0;
    for (int channel = 0; channel < 96; ++channel)
      wrong += image.mask_bits({channel, 0}) == 0 ? 1 : 0;
    QCOMPARE(driver.view().frame().score.value().false_flags, wrong);
    const QImage before = driver.pixels().copy(driver.view().figure().pane(0));
    keep_picture(driver.window(), "predictions");
    driver.type("predictions", "0.7");
    QVERIFY(driver.text_of("score").contains("F1 1.000"));
    QVERIFY(driver.pixels().copy(driver.view().figure().pane(0)) != before);
    driver.drag("predictions", 300);
    QCOMPARE(driver.view().frame().score.value().hits, 0);
    driver.answer(QKeySequence("Ctrl+D"),
                  [](QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Return); });
    QVERIFY(driver.view().frame().score.has_value());
    driver.press(QKeySequence("Ctrl+Alt+C"));
    QVERIFY(driver.text_of("banner").startsWith("No command draws"));
    driver.click("close source");
    QCOMPARE(driver.text_of("score"), "");
  }

  static void a_config_is_read_and_written_back() {
    const Scratch scratch;
    Driver driver;
    driver.drop(scratch.write("config.yaml", "processing:\n  patch_size: 256\n"));
    QVERIFY(driver.text_of("banner").contains("rfi_toolbox itself ignores"));
    driver.type("channels.log_max", "2");
    driver.answer([&] { driver.menu({"Pipeline", "Save as SAM-RFI's config…"}); },
                  [&](QWidget& dialog) { enter_path(dialog, scratch.path("new")); });
    QVERIFY(
        driver.text_of("banner").contains("cannot express log_max 2 (theirs is 4) of channels"));
    QVERIFY(contents_of(scratch.path("new.yaml")).startsWith("processing:\n  patch_size: 256\n"));
  }
};

const bool kDatasetsRegistered = register_suite<DatasetsTest>("datasets", Needs::device);

}  // namespace rfiscope::test::datasets_test

#include "datasets_test.moc"
