#include "gui/actions/edit_actions.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>

#include "gui/actions/commands.h"
#include "gui/figure/still.h"
#include "gui/text.h"
#include "gui/theme.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

EditActions::EditActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
                         const PipelineActions& pipelines, const QAction& painting, QMenu& menu)
    : QObject(&menu),
      workspace_(workspace),
      undo_(menu.addAction(icon_named("undo"), "&Undo", QKeySequence("Ctrl+Z"), &workspace,
                           &Workspace::undo)),
      redo_(menu.addAction(icon_named("redo"), "&Redo", QKeySequence("Ctrl+Shift+Z"), &workspace,
                           &Workspace::redo)) {
  const auto refresh = [this, &painting] {
    undo_->setEnabled(workspace_.can_undo(painting.isChecked()));
    redo_->setEnabled(workspace_.can_redo());
  };
  connect(&workspace, &Workspace::pipeline_changed, this, refresh);
  connect(&workspace, &Workspace::edits_changed, this, refresh);
  connect(&painting, &QAction::toggled, this, refresh);
  refresh();
  qApp->installEventFilter(this);
  // The banner's news may be about the step that is being undone.
  for (const QAction* action : {undo_, redo_})
    connect(action, &QAction::triggered, &pages.banner(), &Banner::retract_news);

  menu.addSeparator();
  menu.addAction("Copy the &figure", QKeySequence("Ctrl+Shift+C"), this, [&] {
    if (pages.view().frame().panes.empty()) return;
    jobs.start_copying(
        [print = Figure::for_print(pages.view().frame(), pages.view().figure().look())] {
          return paint_still({print.first, print.second}, palette_of(Theme::light), kPrintRatio);
        });
  });
  const auto copy = [&pages, &workspace](const std::string& command) {
    if (!workspace.finish_saving_edits()) {
      pages.banner().say(
          "A command would miss the edits that are not saved; Labels ▸ Keep the edits in… saves "
          "them.",
          Banner::Kind::error);
      return;
    }
    QGuiApplication::clipboard()->setText(qt(command));
    pages.banner().say("Copied the command line.", Banner::Kind::news);
  };
  menu.addAction("Copy the command that &exports", QKeySequence("Ctrl+Alt+E"), this, [&, copy] {
    if (workspace.observation()) copy(export_command(workspace, pipelines.origin()));
  });
  menu.addAction("Copy the command that &draws this", QKeySequence("Ctrl+Alt+C"), this, [&, copy] {
    if (workspace.subject().dataset || workspace.predictions()) {
      pages.banner().say("No command draws a dataset or predictions; save the figure instead.",
                         Banner::Kind::error);
    } else if (workspace.observation()) {
      copy(render_command(workspace, pipelines.origin(), pages.view().figure()));
    }
  });
}

bool EditActions::eventFilter(QObject* /*watched*/, QEvent* event) {
  const QEvent::Type type = event->type();
  // Neither a key's auto-repeat nor a key pressed during a drag (Shift) starts a new undo step.
  const bool key = (type == QEvent::KeyPress || type == QEvent::ShortcutOverride) &&
                   !static_cast<QKeyEvent*>(event)->isAutoRepeat() &&
                   QGuiApplication::mouseButtons() == Qt::NoButton;
  const bool gesture = key || type == QEvent::MouseButtonPress ||
                       type == QEvent::MouseButtonDblClick || type == QEvent::Drop;
  if (gesture || (type == QEvent::Wheel && !wheeling_)) {
    wheeling_ = !gesture;
    workspace_.close_step();
  }
  return false;
}

}  // namespace rfiscope::gui
