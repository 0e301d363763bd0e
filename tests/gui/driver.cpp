#include "driver.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QOpenGLWidget>
#include <QPointer>
#include <QScrollArea>
#include <QStyleOptionSlider>
#include <QTabWidget>
#include <QTimer>

#include "config/pipeline_file.h"
#include "formats/simulator/simulation_file.h"
#include "gui/panels/stage_picker.h"
#include "gui/preferences.h"
#include "gui/state/data_directory.h"
#include "storage/hdf5/node.h"

namespace rfiscope::test {
namespace {

void retype(QWidget& box, const QString& text) {
  QTest::keyClick(&box, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&box, text);
  QTest::keyClick(&box, Qt::Key_Return);
}

Pipeline start_afresh(const std::string& pipeline) {
  if (!KeptPreferences::active) {
    gui::Preferences().forget();
    QDir(gui::data_directory("sessions")).removeRecursively();
  }
  return load_pipeline(pipeline);
}

void drag_over(QWidget& widget, QPoint from, QPoint to, Qt::MouseButton button,
               const std::function<void()>& while_held = {}) {
  constexpr int kMoves = 8;
  QTest::mousePress(&widget, button, {}, from);
  for (int move = 1; move <= kMoves; ++move) {
    QTest::mouseMove(&widget, from + (to - from) * move / kMoves);
    QApplication::processEvents();
  }
  if (while_held) while_held();
  QTest::mouseRelease(&widget, button, {}, to);
}

}  // namespace

Driver::Driver(const Input& input, const std::string& pipeline, std::int64_t memory,
               BackendMaker maker, bool keeps_pipeline)
    : workspace_(std::move(maker), start_afresh(pipeline), memory),
      window_(workspace_, pipeline, keeps_pipeline) {
  if (!KeptPreferences::active) {
    window_.setWindowState(Qt::WindowNoState);
    window_.resize(1500, 900);
    workspace_.change_request([](FrameRequest& request) {
      request.subject.display.residual = false;
      request.subject.shows_repeats = true;
    });
  }
  window_.show();
  if (!QTest::qWaitForWindowExposed(&window_)) throw Error("The window did not appear.");
  workspace_.open(input);
  settle();
}

void Driver::show_usual_panes() {
  workspace_.change_request([](FrameRequest& request) {
    request.subject.display.residual = true;
    request.subject.shows_repeats = false;
  });
  settle();
}

void Driver::uncover(const QString& name, const std::function<bool()>& found) {
  if (found()) return;
  const QString stage = name.section('.', 0, 0);
  const auto* fold = window_.findChild<QWidget*>(stage + ".fold");
  const QWidget* hidden = fold != nullptr ? fold : window_.findChild<QWidget*>(name);
  if (hidden == nullptr) return;
  if (window_.findChild<gui::WaterfallChooser*>()->isAncestorOf(hidden)) click("baseline");
  const auto* panels = window_.findChild<QTabWidget*>();
  for (int index = 0; index < panels->count(); ++index) {
    if (panels->widget(index)->isAncestorOf(hidden)) tab("panels", panels->tabText(index));
  }
  if (fold == nullptr) return;
  if (!found() && !window_.findChild<QWidget*>(stage + ".more")->isVisible())
    click(stage + ".fold");
  const auto* rare = window_.findChild<QAbstractButton*>(stage + ".rare");
  if (!found() && rare != nullptr && rare->isVisible() && rare->text() != "Less")
    click(stage + ".rare");
}

void Driver::scroll_to(QWidget& control) {
  for (QWidget* parent = control.parentWidget(); parent != nullptr;
       parent = parent->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(parent)) area->ensureWidgetVisible(&control);
  }
}

QString Driver::text_of(const QString& label) const {
  for (const QLabel* found : window_.findChildren<QLabel*>(label)) {
    if (found->isVisible()) return found->text();
  }
  return {};
}

void Driver::settle() {
  // A frame may change the layout, which asks for another.
  for (int round = 0; round < 2; ++round) {
    QApplication::processEvents();
    wait_for([this] { return !workspace_.busy(); }, "a frame");
  }
  view().canvas().repaint();
}

QImage Driver::pixels() {
  settle();
  auto* with_opengl = qobject_cast<QOpenGLWidget*>(&view().canvas());
  return (with_opengl != nullptr ? with_opengl->grabFramebuffer() : view().grab().toImage())
      .convertToFormat(QImage::Format_RGB32);
}

void Driver::press(const QKeySequence& keys) {
  QApplication::setActiveWindow(&window_);  // There is no window manager to do it.
  QTest::keySequence(&window_, keys);
  settle();
}

void Driver::wait_until_idle() {
  for (int round = 0; round < 2; ++round) {
    wait_for(
        [this] {
          return !workspace_.surveys().worker().busy() && !workspace_.advisor().busy() &&
                 !window_.jobs().busy() && !window_.session().busy();
        },
        "the background work");
    settle();
  }
}

void Driver::menu(const QStringList& titles) {
  const auto entry = [](const QWidget& owner, const QString& title) {
    for (QAction* action : owner.actions()) {
      if (action->text().remove('&') == title) return action;
    }
    throw Error("There is no menu entry '{}'.", title.toStdString());
  };
  QApplication::setActiveWindow(&window_);
  QMenuBar* bar = window_.menuBar();
  QAction* action = entry(*bar, titles.front());
  QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(action).center());
  for (const QString& title : titles.mid(1)) {
    QMenu* open = action->menu();
    wait_for([open] { return open->isVisible(); }, "a menu");
    action = entry(*open, title);
    QTest::mouseClick(open, Qt::LeftButton, {}, open->actionGeometry(action).center());
  }
  settle();
}

void Driver::tab(const QString& bar, const QString& title) {
  auto& tabs = control<QTabBar>(bar);
  for (int index = 0; index < tabs.count(); ++index) {
    if (tabs.tabText(index) == title)
      QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
  }
  settle();
}

void Driver::click(QPoint point) {
  QTest::mouseClick(&view(), Qt::LeftButton, {}, point);
  settle();
}

void Driver::double_click(QPoint point) {
  click(point);
  QTest::mouseDClick(&view(), Qt::LeftButton, {}, point);
  QTest::mouseRelease(&view(), Qt::LeftButton, {}, point);
  settle();
}

void Driver::click_row(const QString& table, int row) {
  auto& rows = control<QTableView>(table);
  QTest::mouseClick(rows.viewport(), Qt::LeftButton, {},
                    rows.visualRect(rows.model()->index(row, 0)).center());
  settle();
}

void Driver::click(const QString& button) {
  auto& target = control<QAbstractButton>(button);
  QTest::mouseClick(&target, Qt::LeftButton, {}, {8, target.height() / 2});
  settle();
}

void Driver::type(const QString& box, const QString& text) {
  retype(control<QLineEdit>(box), text);
  settle();
}

void Driver::choose(const QString& combo_box, const QString& entry) {
  auto& box = control<QComboBox>(combo_box);
  const int steps = box.findText(entry) - box.currentIndex();
  for (int i = 0; i < std::abs(steps); ++i) {
    QTest::keyClick(&box, steps < 0 ? Qt::Key_Up : Qt::Key_Down);
  }
  settle();
  if (box.currentText() != entry) throw Error("Cannot choose '{}'.", entry.toStdString());
}

void Driver::pick(const QString& button, const QString& entry) {
  bool picked = false;
  control<QAbstractButton>(button);
  QTimer::singleShot(0, &window_, [&] {
    if (auto* stages = qobject_cast<gui::StagePicker*>(QApplication::activePopupWidget())) {
      QTest::keyClicks(stages->findChild<QLineEdit*>(), entry);
      const QListWidgetItem* first = stages->findChild<QListWidget*>()->currentItem();
      picked = first != nullptr && first->text().trimmed() == entry;
      QTest::keyClick(stages->findChild<QLineEdit*>(), picked ? Qt::Key_Return : Qt::Key_Escape);
    }
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    if (menu == nullptr) return;
    for (QAction* action : menu->actions()) {
      if (action->text() != entry) continue;
      menu->setActiveAction(action);
      picked = true;
    }
    QTest::keyClick(menu, picked ? Qt::Key_Return : Qt::Key_Escape);
  });
  click(button);
  if (!picked) throw Error("Cannot pick '{}'.", entry.toStdString());
}

void Driver::drag(const QString& slider, int pixels, const std::function<void()>& while_held) {
  auto& target = control<QSlider>(slider);
  QStyleOptionSlider look;
  look.initFrom(&target);
  look.orientation = Qt::Horizontal;
  look.minimum = target.minimum();
  look.maximum = target.maximum();
  look.sliderPosition = target.value();
  const QPoint handle =
      target.style()->subControlRect(QStyle::CC_Slider, &look, QStyle::SC_SliderHandle).center();
  drag_over(target, handle, handle + QPoint(pixels, 0), Qt::LeftButton, while_held);
  settle();
}

void Driver::drag(QPoint from, QPoint to, Qt::MouseButton button) {
  drag_over(view(), from, to, button);
  settle();
}

void Driver::hover(QPoint point) {
  QMouseEvent move(QEvent::MouseMove, point, view().mapToGlobal(point), Qt::NoButton, {}, {});
  QApplication::sendEvent(&view(), &move);
}

void Driver::turn_wheel(QPoint point, int notches, Qt::KeyboardModifiers modifiers) {
  QWheelEvent turn(point, view().mapToGlobal(point), {}, {0, 120 * notches}, {}, modifiers,
                   Qt::NoScrollPhase, false);
  QApplication::sendEvent(&view(), &turn);
  settle();
}

void Driver::drop(const QString& path) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(path)});
  const QPoint point = window_.rect().center();
  QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &enter);
  if (!enter.isAccepted()) throw Error("The window refuses the drag.");
  QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &release);
  settle();
}

void Driver::answer(const QKeySequence& keys, const std::function<void(QWidget&)>& fill) {
  answer([&] { press(keys); }, fill);
}

void Driver::answer(const std::function<void()>& ask, const std::function<void(QWidget&)>& fill) {
  bool answered = false;
  QTimer watch;
  QObject::connect(&watch, &QTimer::timeout, [&] {
    const QPointer dialog = QApplication::activeModalWidget();
    if (!dialog) return;
    watch.stop();
    fill(*dialog);
    if (dialog && QTest::currentTestFailed()) dialog->close();  // Or it would wait for ever.
    answered = true;
  });
  watch.start(10);
  ask();
  if (!QTest::qWaitFor([&] { return answered; })) throw Error("No dialog opens.");
  settle();
}

void Driver::answer_with_path(const QKeySequence& keys, const QString& path) {
  answer(keys, [&](QWidget& dialog) { enter_path(dialog, path); });
}

void Driver::start_export(const QString& path, bool all) {
  answer(QKeySequence("Ctrl+E"), [&](QWidget& dialog) {
    if (!all) QTest::keyClick(dialog.findChild<QComboBox*>("scope"), Qt::Key_End);
    retype(*dialog.findChild<QLineEdit*>("output"), path);
  });
}

void Driver::export_shown(const QString& path) {
  start_export(path, false);
  wait_for([this] { return !window_.jobs().exporter().busy(); }, "the export");
  settle();
}

QStringList Scratch::names() const {
  return QDir(directory_.path()).entryList(QDir::Files | QDir::Hidden, QDir::Name);
}

QString Scratch::write(const QString& name, const QByteArray& contents) const {
  QFile file(path(name));
  if (!file.open(QIODevice::WriteOnly)) throw Error("Cannot write {}.", name.toStdString());
  file.write(contents);
  return path(name);
}

Input Scratch::write_array(const QString& name, const std::vector<float>& values,
                           const std::vector<int>& shape) const {
  PendingFile pending(path(name).toStdString(), IfExists::keep);
  auto file = hdf5::Node::create_file(pending);
  file.write("data", values, hdf5::Dims(shape.begin(), shape.end()));
  file.close();
  pending.commit();
  return {{path(name).toStdString()}, {.dataset = "data"}};
}

QString Scratch::simulate(const QString& name, const Simulation& simulation) const {
  write_simulation(simulation, path(name).toStdString(), std::nullopt, IfExists::keep,
                   ignore_progress);
  return path(name);
}

void wait_for(const std::function<bool()>& done, const char* what) {
  // It gives up shortly before Qt Test would, whose limit CTest raises under compute-sanitizer.
  const int limit_ms = qEnvironmentVariable("QTEST_FUNCTION_TIMEOUT", "300000").toInt();
  if (!QTest::qWaitFor(done, limit_ms / 10 * 8)) throw Error("Gave up waiting for {}.", what);
}

void give_focus(QWidget& widget) {
  QApplication::setActiveWindow(widget.window());
  widget.setFocus();
}

void enter_path(QWidget& dialog, const QString& path) {
  auto* box = dialog.findChild<QLineEdit*>("fileNameEdit");
  // Unless the box has the focus, QFileDialog keeps its earlier selection too, and stays open.
  give_focus(*box);
  box->setText(path);  // Typing would open the completer's list, which takes the keys.
  QTest::keyClick(box, Qt::Key_Return);
}

QStringList column_of(Driver& driver, const QString& table, int column) {
  const QAbstractItemModel& model = *driver.control<QTableView>(table).model();
  QStringList cells;
  for (int row = 0; row < model.rowCount(); ++row)
    cells << model.index(row, column).data().toString();
  return cells;
}

// ThreadSanitizer cannot follow how QProcess starts a shell.
bool run_copied_command(const Scratch& scratch) {
  const QString start =
      QString("cd '%1' || exit\nrfiscope() { '%2/rfiscope' \"$@\" --device=%3; }\n")
          .arg(scratch.path("."), QCoreApplication::applicationDirPath(),
               kDevices.at(static_cast<int>(device())));
  return std::system((start + QGuiApplication::clipboard()->text()).toUtf8().constData()) == 0;
}

Input input_of(const QString& path) {
  return {{path.toStdString()}};
}

QByteArray contents_of(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

}  // namespace rfiscope::test
