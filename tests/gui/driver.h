// Operates the real window as a user would. An action that is not possible throws an Error.

#pragma once

#include <QSlider>
#include <QTemporaryDir>

#include "formats/simulator/simulator.h"
#include "gui/main_window.h"
#include "support/suite.h"

namespace rfiscope::test {

class Driver {
 public:
  explicit Driver(const Input& input = {}, const std::string& pipeline = "default",
                  std::int64_t memory = kDefaultMemory, BackendMaker maker = backends_on(device()),
                  bool keeps_pipeline = false);

  gui::Workspace& workspace() { return workspace_; }
  gui::MainWindow& window() { return window_; }
  gui::WaterfallView& view() { return window_.view(); }

  /// Returns the control of that objectName, after the clicks that bring it into view.
  template <class Control>
  Control& control(const QString& name) {
    const auto visible = [&]() -> Control* {
      const QList<Control*> all = window_.findChildren<Control*>(name);
      const auto found = std::ranges::find_if(all, &QWidget::isVisible);
      return found == all.end() ? nullptr : *found;
    };
    uncover(name, [&] { return visible() != nullptr; });
    if (visible() == nullptr) throw Error("The window shows no control '{}'.", name.toStdString());
    scroll_to(*visible());
    return *visible();
  }

  /// A new driver shows no residual but any repeat of the input, since most tests number the panes
  /// that way.
  void show_usual_panes();
  void open_page(const QString& title) { tab("pages", title); }

  /// Returns a label's text, or an empty string while the label is hidden.
  QString text_of(const QString& label) const;

  /// Waits until all that was asked for is computed and drawn.
  void settle();
  QImage pixels();

  /// Settles, and also waits for the survey, the advice and the background jobs.
  void wait_until_idle();

  void press(const QKeySequence& keys);
  /// Clicks through the menu bar.
  void menu(const QStringList& titles);
  void tab(const QString& bar, const QString& title);
  void click(QPoint point);
  void double_click(QPoint point);
  void click_row(const QString& table, int row);
  void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton);
  void click(const QString& button);
  void type(const QString& box, const QString& text);
  void choose(const QString& combo_box, const QString& entry);
  /// Clicks a button that opens a menu or the list of stages, and then an entry of that.
  void pick(const QString& button, const QString& entry);
  /// Calls `while_held` after the last move, before the slider is let go.
  void drag(const QString& slider, int pixels, const std::function<void()>& while_held = {});
  void hover(QPoint point);
  void turn_wheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers = {});
  void drop(const QString& path);

  /// Presses keys that open a dialog, which `fill` must close.
  void answer(const QKeySequence& keys, const std::function<void(QWidget&)>& fill);
  void answer(const std::function<void()>& ask, const std::function<void(QWidget&)>& fill);
  void answer_with_path(const QKeySequence& keys, const QString& path);
  /// Starts an export of the waterfall that is shown, or of all.
  void start_export(const QString& path, bool all);
  void export_shown(const QString& path);

 private:
  void uncover(const QString& name, const std::function<bool()>& found);
  static void scroll_to(QWidget& control);

  gui::Workspace workspace_;
  gui::MainWindow window_;
};

/// Makes each new window inherit the last one's preferences and sessions, for its lifetime.
struct KeptPreferences {
  static inline bool active = false;

  KeptPreferences() { active = true; }
  KeptPreferences(const KeptPreferences&) = delete;
  KeptPreferences& operator=(const KeptPreferences&) = delete;
  ~KeptPreferences() { active = false; }
};

/// A directory that lasts as long as a test.
class Scratch {
 public:
  QString path(const QString& name) const { return directory_.filePath(name); }
  QStringList names() const;
  QString write(const QString& name, const QByteArray& contents) const;
  Input write_array(const QString& name, const std::vector<float>& values,
                    const std::vector<int>& shape) const;
  QString simulate(const QString& name, const Simulation& simulation) const;

 private:
  QTemporaryDir directory_;
};

/// Processes events until `done`. If that never happens, it throws an Error that names `what`.
void wait_for(const std::function<bool()>& done, const char* what);

/// Activates the widget's window too, since the tests' display has no window manager to do it.
void give_focus(QWidget& widget);

/// Enters a path in a file dialog.
void enter_path(QWidget& dialog, const QString& path);

/// Returns the texts in one column of a table.
QStringList column_of(Driver& driver, const QString& table, int column);

/// Pastes the clipboard into a shell in the scratch directory, and returns whether that succeeded.
/// The command runs on the window's device, since the back ends round differently.
bool run_copied_command(const Scratch& scratch);

Input input_of(const QString& path);
QByteArray contents_of(const QString& path);

}  // namespace rfiscope::test
