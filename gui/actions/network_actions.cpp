#include "gui/actions/network_actions.h"

#include <QInputDialog>
#include <QMessageBox>

#include "gui/dialogs/ask_where.h"
#include "gui/preferences.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

NetworkActions::NetworkActions(Workspace& workspace, NetworkJobs& jobs, PageArea& pages,
                               QMenu& menu)
    : QObject(&menu),
      workspace_(workspace),
      jobs_(jobs),
      pages_(pages),
      train_(menu.addAction(icon_named("train"), "&Train", QKeySequence("Ctrl+N"))),
      open_(menu.addAction(icon_named("open"), "&Open a model…")),
      save_(menu.addAction(icon_named("save"), "&Save the model…")),
      rank_(menu.addAction(icon_named("find"), "&List where it differs from the labels")),
      close_(menu.addAction("&Close the network")) {
  train_->setToolTip(
      "Trains a U-Net through the pipeline; on the Compare page, through A and B (Ctrl+N)");
  open_->setIconText("Open model…");
  save_->setIconText("Save model…");
  rank_->setIconText("List");
  rank_->setToolTip(
      "Runs the network on every waterfall, and lists those where it differs most from the labels");
  menu.addSeparator();
  menu.addAction("Choose the &Python…", this, &NetworkActions::choose_python);

  connect(train_, &QAction::triggered, this, &NetworkActions::train);
  connect(open_, &QAction::triggered, this, [this] {
    const QString path =
        QFileDialog::getOpenFileName(pages_.window(), "Open a model that you trust", {},
                                     "Models (*.onnx *.pt2 *.pt);;All files (*)");
    if (!path.isEmpty()) open(path.toStdString());
  });
  connect(save_, &QAction::triggered, this, &NetworkActions::save);
  connect(rank_, &QAction::triggered, this, [this] {
    jobs_.start_ranking();
    emit panel_wanted();
  });
  connect(close_, &QAction::triggered, this, [this] {
    if (may_drop_network())
      workspace_.change_request([](FrameRequest& request) { request.subject.network.reset(); });
  });
  connect(&jobs, &NetworkJobs::ranked, this, [this](const std::vector<Disagreement>& found) {
    if (found.empty())
      pages_.banner().say("The network and the labels agree on every sample.", Banner::Kind::news);
  });
  connect(&workspace, &Workspace::subject_changed, this, &NetworkActions::follow_subject);
  follow_subject();
}

void NetworkActions::follow_subject() {
  const std::optional<NetworkUse>& use = workspace_.subject().network;
  save_->setEnabled(use && use->network.file().empty());
  rank_->setEnabled(use && workspace_.observation());
  close_->setEnabled(use.has_value());
  const std::optional<Network> network = use ? std::optional(use->network) : std::nullopt;
  if (std::exchange(shown_, network) != network) emit network_changed();
}

void NetworkActions::train() {
  const auto refuse = [this](const char* sentence) {
    pages_.banner().say(sentence, Banner::Kind::error);
  };
  if (!workspace_.observation())
    return refuse("There is nothing to train on; open an observation first.");
  if (jobs_.trainer().busy()) return refuse("A network is training; wait for it or cancel it.");
  if (compares() && workspace_.subject().pinned == workspace_.pipeline())
    return refuse("A and B are the same pipeline; change the present one, and then train.");
  pages_.banner().hide();
  jobs_.start_training(compares(), kEfforts.at(effort()).effort, held_out);
  emit panel_wanted();
}

void NetworkActions::cancel_training() {
  jobs_.trainer().cancel();
  pages_.banner().say(kTrainingCancelled, Banner::Kind::news);
}

void NetworkActions::open(const Path& path) {
  if (may_drop_network()) jobs_.start_loading(path);
}

void NetworkActions::save() {
  const Path path = ask_where(pages_.window(), "Save the model", "model.pt2",
                              "PyTorch exported program or ONNX (*.pt2 *.onnx)");
  if (!path.empty() && workspace_.subject().network) jobs_.start_saving(path);
}

bool NetworkActions::may_drop_network() {
  return !jobs_.unsaved() ||
         QMessageBox::question(pages_.window(), "rfiscope",
                               "The trained network is not saved. Abandon it?") == QMessageBox::Yes;
}

void NetworkActions::choose_python() {
  bool chosen = false;
  const QString python =
      QInputDialog::getText(pages_.window(), "Choose the Python",
                            "The Python that has PyTorch, such as an environment's bin/python.\n"
                            "If this is empty, it is $RFISCOPE_PYTHON, or else python3.",
                            QLineEdit::Normal, qt(Preferences().python()), &chosen)
          .trimmed();
  if (!chosen) return;
  const QString full = python.startsWith("~/") ? QDir::homePath() + python.mid(1) : python;
  Preferences().set_python(full.toStdString());
  jobs_.use_python(full.toStdString());
}

}  // namespace rfiscope::gui
