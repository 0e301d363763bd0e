#include "gui/views/graphics.h"

#include <QGuiApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QRegularExpression>
#include <QScreen>

#include "core/shared_library.h"

namespace rfiscope::gui {
namespace {

/// The depth that Qt's OpenGL widgets need. With fewer bits, as over VNC, they stay black.
constexpr int kTrueColourBits = 24;

/// Whether this is an X display for which no driver of OpenGL is installed here, as on many login
/// nodes. Qt would abort on making a context for it.
bool lacks_glx() {
  const auto* x11 = qGuiApp->nativeInterface<QNativeInterface::QX11Application>();
  if (x11 == nullptr) return false;
  const SharedLibrary glx("libGLX.so.0");
  if (!glx.found()) return true;
  const int screen = glx.function<int(::Display*)>("XDefaultScreen")(x11->display());
  int count = 0;
  void* formats =
      glx.function<void*(::Display*, int, int*)>("glXGetFBConfigs")(x11->display(), screen, &count);
  glx.function<int(void*)>("XFree")(formats);
  return count == 0;
}

}  // namespace

void Graphics::prepare_surface_format() {
  QSurfaceFormat format;
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  // The window is drawn only when it changes, and its thread must not wait for the screen.
  format.setSwapInterval(0);
  QSurfaceFormat::setDefaultFormat(format);
}

Graphics Graphics::of_this_display() {
  const QString wanted = qEnvironmentVariable("RFISCOPE_DISPLAY");
  const QScreen& screen = *QGuiApplication::primaryScreen();
  if (wanted == "painted" || screen.depth() < kTrueColourBits || lacks_glx()) return {};

  // Making a context succeeds with any version, such as the 1.4 of indirect GLX.
  QOpenGLContext context;
  if (!context.create() || context.isOpenGLES() || context.format().version() < std::pair(3, 3))
    return {};
  QOffscreenSurface surface;
  surface.create();
  if (!context.makeCurrent(&surface)) return {};
  int largest = 0;
  context.functions()->glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  const QString renderer =
      reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER));
  context.doneCurrent();

  const std::string name = renderer.toStdString();
  // Qt puts the whole window in one texture.
  const QSize pixels = screen.size() * screen.devicePixelRatio();
  if (largest < std::max(pixels.width(), pixels.height())) return {.renderer = name};
  if (wanted == "upload") return {DisplayPath::upload, largest, name};
  // OpenGL on the CPU takes ten times as long as painting does.
  if (renderer.contains(QRegularExpression("llvmpipe|softpipe|SWR|Software Rasterizer")))
    return {.renderer = name};
  return {DisplayPath::interop, largest, name};
}

}  // namespace rfiscope::gui
