#include "gui/actions/label_tools.h"

#include <QMessageBox>

#include "gui/dialogs/ask_where.h"
#include "gui/widgets/icons.h"

namespace rfiscope::gui {

LabelTools::LabelTools(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages, QMenu& menu)
    : MainBar("Paint"),
      workspace_(workspace),
      jobs_(jobs),
      pages_(pages),
      painting_(menu.addAction(icon_named("paint"), "&Paint", QKeySequence("Ctrl+P"))) {
  hide();
  painting_->setCheckable(true);
  painting_->setToolTip("Label and unlabel by hand (Ctrl+P).");
  connect(painting_, &QAction::toggled, this, [this](bool on) {
    setVisible(on);
    if (on && !can_paint_on(workspace_.subject().page)) pages_.show_page(Page::channels);
    hand_over_brush();
  });
  menu.addAction("&Keep the edits in…", this, &LabelTools::choose_edits_file);
  menu.addSeparator();
  QAction* judged =
      menu.addAction("Show &hits and misses", QKeySequence("Ctrl+J"), this, [this](bool on) {
        workspace_.change_request(
            [&](FrameRequest& request) { request.subject.shows_errors = on; });
      });
  judged->setCheckable(true);
  judged->setChecked(true);
  menu.addSeparator();
  saving_ = menu.addAction(icon_named("flag"), "&Save flags…", QKeySequence("Ctrl+Shift+S"), this,
                           &LabelTools::save_flags);
  saving_->setIconText("Save flags…");
  saving_->setToolTip("Saves the whole selection's labels as a file of flags (Ctrl+Shift+S)");
  menu.addAction("Save flags &in place…", this, &LabelTools::save_flags_in_place);

  add_brush_controls();
  addSeparator();
  auto* where = new ElidedLabel("edits", QPalette::PlaceholderText);
  where->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  where->setMinimumWidth(1);
  addWidget(where);
  connect(&workspace, &Workspace::edits_changed, this, [=, this] {
    const EditBook& book = workspace_.edits();
    const std::vector<Path> paths = book.paths();
    where->setText(book.write_failed() ? "  Not saved"
                   : paths.size() == 1 ? "  Kept in " + qt(paths.front().filename().string())
                                       : "  Kept beside each file");
  });
  connect(&pages.view(), &WaterfallView::painted, this, &LabelTools::take_stroke);
}

void LabelTools::add_brush_controls() {
  form_->setObjectName("brush form");
  form_->addItems({"Brush", "Rectangle", "Whole channels", "Whole times"});
  for (const auto& [box, noun] : {std::pair(channels_, "channels"), std::pair(times_, "times")}) {
    box->setObjectName(QString("brush ") + noun);
    box->setRange(0, 9999);
    box->setPrefix(noun + QString(": "));
    box->setSpecialValueText(noun + QString(": auto"));
    box->setToolTip("The brush's size. With auto it follows the zoom, down to one sample.");
    connect(box, &QSpinBox::valueChanged, this, &LabelTools::hand_over_brush);
  }
  reach_->setObjectName("brush reach");
  reach_->addItems(
      {"on this waterfall", "on all its polarisations", "on all baselines and polarisations"});
  for (QWidget* control : std::array<QWidget*, 4>{form_, channels_, times_, reach_})
    addWidget(control);
  erase_ = new QAction(icon_named("erase"), "Unlabel", this);
  erase_->setShortcut(QKeySequence("Ctrl+U"));
  add(*erase_);
  erase_->setCheckable(true);
  erase_->setToolTip(
      "The left button unlabels (Ctrl+U). The right one does the opposite, and the middle one "
      "pans.");
  connect(form_, &QComboBox::currentIndexChanged, this, &LabelTools::hand_over_brush);
  connect(erase_, &QAction::toggled, this, &LabelTools::hand_over_brush);
}

void LabelTools::hand_over_brush() {
  const Brush brush{static_cast<Brush::Form>(form_->currentIndex()),
                    {channels_->value(), times_->value()},
                    erase_->isChecked()};
  for (QSpinBox* box : {channels_, times_}) box->setEnabled(brush.form == Brush::Form::brush);
  pages_.view().set_brush(painting_->isChecked() ? std::optional(brush) : std::nullopt);
}

void LabelTools::take_stroke(const PaintTool::Stroke& stroke) {
  const Waterfall& shown = *pages_.view().frame().subject.waterfall;
  // Other files may have been opened since the picture was made.
  if (stroke.rectangles.empty() || *shown.batch.files != *workspace_.observation()->file_names())
    return;
  workspace_.add_stroke(
      edits_for(*workspace_.observation(), *shown.whole, stroke.pol.value_or(shown.pol),
                stroke.rectangles, stroke.label, static_cast<Edit::Reach>(reach_->currentIndex())),
      shown.group.series);
}

void LabelTools::choose_edits_file() {
  const Path path =
      ask_where(window(), "Keep the edits in",
                workspace_.edits().chosen_file().value_or("edits.yaml"), "Edits (*.yaml)");
  if (!path.empty()) workspace_.keep_edits_in(path);
}

bool LabelTools::can_save_flags() {
  if (workspace_.observation() && !jobs_.exporter().busy()) return true;
  pages_.banner().say("Flags can be saved when an observation is open and no export is running.",
                      Banner::Kind::error);
  return false;
}

void LabelTools::save_flags_in_place() {
  if (!can_save_flags()) return;
  const std::shared_ptr<const Observation> asked_about = workspace_.observation();
  if (asked_about->input().files.empty()) {
    pages_.banner().say("The built-in observation has no file; use Save flags….",
                        Banner::Kind::error);
    return;
  }
  QMessageBox question(QMessageBox::Question, "Save flags in place",
                       qt(fmt::format("Write the {}flags into {}? The old ones are kept, and "
                                      "'rfiscope flag --restore' brings them back.",
                                      workspace_.shown_network() ? "network's " : "",
                                      name_of(asked_about->files()))),
                       QMessageBox::Yes | QMessageBox::No, window());
  question.setTextFormat(Qt::PlainText);
  if (question.exec() == QMessageBox::Yes && workspace_.observation() == asked_about)
    jobs_.start_saving_flags(std::nullopt);
}

void LabelTools::save_flags() {
  if (!can_save_flags()) return;
  const Path proposal = "flags" + flags_ending(*workspace_.observation());
  const Path path =
      ask_where(window(), workspace_.shown_network() ? "Save the network's flags" : "Save flags",
                proposal, proposal.extension() == ".npy" ? "NumPy (*.npy)" : "UVFlag (*.h5)");
  if (!path.empty()) jobs_.start_saving_flags(path);
}

}  // namespace rfiscope::gui
