// `rfiscope` without a command: opens the window.

#include <QApplication>

#include "app/commands.h"
#include "app/qt_arguments.h"
#include "core/resources.h"
#include "gui/main_window.h"
#include "gui/preferences.h"

namespace rfiscope {
namespace {

/// Replaces Qt's reaction to a missing display, which is a page about plug-ins and an abort.
void explain_missing_display(QtMsgType type, const QMessageLogContext& /*context*/,
                             const QString& /*message*/) {
  if (type != QtFatalMsg) return;
  fmt::print(stderr,
             "rfiscope: The window needs a display, and none answers; 'rfiscope export' and "
             "'rfiscope render' work without one.\n");
  std::_Exit(1);
}

}  // namespace

void commands::window(const Arguments& arguments) {
  const Pipeline pipeline = arguments.load_pipeline();
  const bool shows_dataset = arguments.input.files.size() == 1 &&
                             arguments.input.format.dataset.empty() &&
                             Dataset::is_at(arguments.input.files.front());
  for (const Path& path : arguments.input.paths()) {
    if (!shows_dataset && !std::filesystem::is_directory(path)) require_readable(path);
  }

  if (arguments.model) require_readable(*arguments.model);

  QtArguments none;
  gui::Graphics::prepare_surface_format();
  qInstallMessageHandler(explain_missing_display);
  const QApplication application(none.count, none.values.data());
  qInstallMessageHandler(nullptr);
  QApplication::setDesktopFileName("rfiscope");
  QPixmap icon;
  icon.loadFromData(QByteArrayView(resource("icons/rfiscope.svg")).toByteArray());
  QApplication::setWindowIcon(icon);
  gui::apply_theme(gui::Preferences().theme());

  const bool may_choose = arguments.device == Device::automatic;
  gui::Workspace workspace(backends_on(may_choose ? Device::cpu : arguments.device), pipeline,
                           arguments.input.memory);
  if (may_choose) workspace.start_gpu([] { return choose_device(Device::automatic); });
  const bool names_pipeline = arguments.pipeline || !arguments.settings.empty();
  gui::MainWindow window(workspace, arguments.pipeline_name(), names_pipeline || arguments.model);
  if (arguments.bands) workspace.use_transmitters(arguments.bands);
  Input input = arguments.input;
  if (shows_dataset) workspace.open_dataset(std::exchange(input.files, {}).front());
  workspace.open(input, arguments.edits, arguments.predictions);
  gui::NetworkJobs& networks = window.network_jobs();
  networks.use_device(arguments.device);
  if (!arguments.python.empty()) networks.use_python(arguments.python);
  if (arguments.model)
    networks.start_loading(*arguments.model, names_pipeline, arguments.threshold);
  window.show();
  QApplication::exec();
}

}  // namespace rfiscope
