// The display's part of `rfiscope info --system`, which rfiscope asks rfiscope-gui for.

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>

#include "app/commands.h"
#include "app/json.h"
#include "app/qt_arguments.h"
#include "cuda/gpus.h"
#include "gui/views/graphics.h"
#include "gui/views/pane_renderer.h"

namespace rfiscope {
namespace {

/// Prints at once, since Qt ends the program if there is no display.
void report_finding(const char* key, const QString& text) {
  fmt::print("{}\n", Json{{key, text.toStdString()}}.dump());
  std::fflush(stdout);
}

bool interop_works() {
  QOpenGLContext context;
  QOffscreenSurface surface;
  surface.create();
  if (gpu_obstacle() || !context.create() || !context.makeCurrent(&surface)) return false;
  const auto texture = gui::make_raster_texture({1, 1});
  return gui::link_texture(texture->textureId()) != nullptr;
}

}  // namespace

void commands::report_display() {
  report_finding("qt", qVersion());
  qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString&) {
    if (type == QtFatalMsg) std::_Exit(1);
  });
  QtArguments none;
  gui::Graphics::prepare_surface_format();
  const QGuiApplication application(none.count, none.values.data());
  report_finding("display", QGuiApplication::platformName());

  const gui::Graphics graphics = gui::Graphics::of_this_display();
  if (!graphics.renderer.empty()) report_finding("opengl", graphics.renderer.c_str());
  gui::DisplayPath path = graphics.best_path;
  if (path == gui::DisplayPath::interop && !interop_works()) path = gui::DisplayPath::upload;
  report_finding("display_path", gui::kDisplayPaths.at(static_cast<int>(path)));
}

}  // namespace rfiscope
