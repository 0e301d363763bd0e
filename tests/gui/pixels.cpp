#include "pixels.h"

#include <QScreen>

#include "gui/figure/colour_map.h"
#include "storage/hdf5/node.h"

namespace rfiscope::test {
namespace {

/// Rounding may take a value at the edge of a colour to either side.
bool shows(QRgb pixel, const Pane& pane, const Image& image, int plane, Point p) {
  if ((image.mask_bits(p) & kInvalid) != 0) return pixel == gui::kInvalidColour.rgb();
  const double level = 256 * pane.limits.share_of(image.at(p, plane).real());
  return std::ranges::any_of(std::array{level - 0.01, level + 0.01}, [&](double near) {
    const auto index = static_cast<int>(std::clamp(near, 0.0, 255.0));
    return pixel == gui::colour_map(pane.picture.tone).pixel(index, 0);
  });
}

std::string complaint(int pane, Point p) {
  return fmt::format("pane {} shows [{}, {}] in another colour than its value's", pane, p.row,
                     p.col);
}

}  // namespace

Exported::Exported(const QString& path) {
  const auto file = hdf5::Node::open_file(path.toStdString());
  const hdf5::Dims shape = file.open("images").shape();
  const Layout layout{{static_cast<int>(shape.at(2)), static_cast<int>(shape.at(3))},
                      static_cast<int>(shape[1])};
  const auto values = file.open("images").read<float>();
  const auto labels = file.open("labels").read<std::uint8_t>();
  const auto valid = file.open("valid").read<std::uint8_t>();
  const auto channels = file.open("origin/channel").read<int>();
  const auto times = file.open("origin/time").read<int>();
  const auto views = file.open("origin/view").read<int>();
  for (int i = 0; i < std::ssize(views); ++i) {
    Image& image = images.emplace_back(layout);
    std::copy_n(values.begin() + i * layout.floats(), layout.floats(), image.values.begin());
    for (std::size_t at = i * image.masks.size(); MaskBits & mask_bits : image.masks) {
      mask_bits = (labels[at] != 0 ? kLabelled : 0) | (valid[at] != 0 ? 0 : kInvalid);
      ++at;
    }
    origins.push_back({i, {channels[i], times[i]}, views[i]});
  }
}

QPoint pixel_of(QRect pane, Shape shape, Point sample) {
  return {pane.left() + static_cast<int>((sample.col + 0.5) * pane.width() / shape.cols),
          pane.bottom() - static_cast<int>((sample.row + 0.5) * pane.height() / shape.rows)};
}

int distance(QRgb a, QRgb b) {
  return std::max({std::abs(qRed(a) - qRed(b)), std::abs(qGreen(a) - qGreen(b)),
                   std::abs(qBlue(a) - qBlue(b))});
}

std::string mismatch_with_channels(Driver& driver, const Exported& exported) {
  const QImage pixels = driver.pixels();
  const gui::Figure figure = driver.view().figure();
  if (figure.pane_count() != exported.images.at(0).layout.planes + 1) return "a pane is missing";
  for (int index = 1; index < figure.pane_count(); ++index) {
    const Pane& pane = figure.frame().panes[index];
    const Shape whole = pane.picture.shape;
    std::vector<bool> matched(whole.samples());
    for (const ImageWindow& origin : exported.origins) {
      const Image& image = exported.images[origin.image];
      const Shape shape = image.layout.shape;
      for (int sample = 0; sample < shape.samples(); ++sample) {
        const Point p{sample / shape.cols, sample % shape.cols};
        const Point home = origin.locate(p, shape);
        if (!whole.contains(home)) continue;
        const QRgb pixel = pixels.pixel(pixel_of(figure.pane(index), whole, home));
        if (shows(pixel, pane, image, index - 1, p)) matched[whole.offset(home)] = true;
      }
    }
    const auto at = static_cast<int>(std::ranges::find(matched, false) - matched.begin());
    if (at < whole.samples()) return complaint(index, {at / whole.cols, at % whole.cols});
  }
  return {};
}

std::string mismatch_with_export(Driver& driver, const QString& path) {
  driver.export_shown(path);
  return mismatch_with_channels(driver, Exported(path));
}

std::string mismatch_with_augmentations(Driver& driver, const Exported& exported, int first) {
  const QImage pixels = driver.pixels();
  const gui::Figure figure = driver.view().figure();
  const int planes = exported.images.at(first).layout.planes;
  if (figure.pane_count() != kViews * (planes + 1)) return "a pane is missing";
  for (int index = 0; index < figure.pane_count(); ++index) {
    const Image& image = exported.images.at(first + index % kViews);
    const Shape shape = image.layout.shape;
    const int plane = index / kViews;
    const QRgb unlabelled = gui::colour_map(Picture::Tone::mask).pixel(0, 0);
    for (int sample = 0; sample < shape.samples(); ++sample) {
      const Point p{sample / shape.cols, sample % shape.cols};
      const QRgb pixel = pixels.pixel(pixel_of(figure.pane(index), shape, p));
      const bool right = plane < planes ? shows(pixel, figure.frame().panes[index], image, plane, p)
                                        : (pixel == unlabelled) == (image.mask_bits(p) == 0);
      if (!right) return complaint(index, p);
    }
  }
  return {};
}

void keep_picture(QWidget& widget, const QString& name) {
  const QString directory = qEnvironmentVariable("RFISCOPE_TEST_PICTURES");
  // QWidget::grab would leave out what a painter adds to an OpenGL widget.
  if (!directory.isEmpty())
    widget.screen()->grabWindow(widget.winId()).save(directory + "/" + name + ".png");
}

}  // namespace rfiscope::test
