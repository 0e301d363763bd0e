#include "gui/actions/label_tools.h"

#include "gui/ask_where.h"

namespace rfiscope::gui {

LabelTools::LabelTools(Workspace& workspace, Errands& errands, PageArea& pages, QMenu& menu)
    : workspace_(workspace),
      errands_(errands),
      pages_(pages),
      painting_(menu.addAction("&Paint", QKeySequence("Ctrl+P"))) {
  setObjectName("Paint");
  setMovable(false);
  hide();
  painting_->setCheckable(true);
  painting_->setToolTip("Label and unlabel by hand (Ctrl+P).");
  connect(painting_, &QAction::toggled, this, [this](bool on) {
    setVisible(on);
    if (on) pages_.show_page(Page::channels);
    hand_over_brush();
  });
  menu.addAction("&Keep the edits in…", this, &LabelTools::choose_edits_file);
  menu.addSeparator();
  QAction* judged =
      menu.addAction("Show &hits and misses", QKeySequence("Ctrl+J"), this, [this](bool on) {
        workspace_.change_request([&](FrameRequest& request) { request.subject.judged = on; });
      });
  judged->setCheckable(true);
  judged->setChecked(true);
  menu.addSeparator();
  menu.addAction("&Save flags…", QKeySequence("Ctrl+Shift+S"), this, &LabelTools::save_flags);

  add_brush_controls();
  addSeparator();
  auto* where = new QLabel;
  where->setObjectName("edits");
  where->setTextFormat(Qt::PlainText);
  where->setForegroundRole(QPalette::PlaceholderText);
  where->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  where->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 80);
  addWidget(where);
  connect(&workspace, &Workspace::edits_changed, this, [=, this] {
    const EditBook& book = workspace_.edits();
    where->setText(book.unsaved() ? "  Not saved"
                                  : "  Kept in " + qt(book.path().filename().string()));
  });
  connect(&pages.view(), &WaterfallView::painted, this, &LabelTools::take_stroke);
}

void LabelTools::add_brush_controls() {
  form_->setObjectName("brush form");
  form_->addItems({"Brush", "Rectangle", "Whole channels", "Whole times"});
  size_->setObjectName("brush size");
  size_->setRange(1, 200);
  size_->setValue(Brush().pixels);
  size_->setSuffix(" px");
  size_->setToolTip("The brush's size on the screen");
  reach_->setObjectName("brush reach");
  reach_->addItems(
      {"on this waterfall", "on all its polarisations", "on all baselines and polarisations"});
  for (QWidget* control : std::array<QWidget*, 3>{form_, size_, reach_}) addWidget(control);
  erase_ = addAction("Unlabel", QKeySequence("Ctrl+U"));
  erase_->setCheckable(true);
  erase_->setToolTip(
      "The left button unlabels (Ctrl+U). The right one does the opposite, and the middle one "
      "pans.");
  connect(form_, &QComboBox::currentIndexChanged, this, &LabelTools::hand_over_brush);
  connect(size_, &QSpinBox::valueChanged, this, &LabelTools::hand_over_brush);
  connect(erase_, &QAction::toggled, this, &LabelTools::hand_over_brush);
}

void LabelTools::hand_over_brush() {
  const Brush brush{static_cast<Brush::Form>(form_->currentIndex()), size_->value(),
                    erase_->isChecked()};
  size_->setEnabled(brush.form == Brush::Form::brush);
  pages_.view().set_brush(painting_->isChecked() ? std::optional(brush) : std::nullopt);
}

void LabelTools::take_stroke(const PaintTool::Stroke& stroke) {
  const Waterfall& shown = *pages_.view().frame().subject.waterfall;
  // Other files may have been opened since the picture was made.
  if (stroke.rectangles.empty() || shown.files != base_names(*workspace_.observation())) return;
  workspace_.add_stroke(edits_for(*workspace_.observation(), shown.group, shown.pol,
                                  stroke.rectangles, stroke.label,
                                  static_cast<Edit::Reach>(reach_->currentIndex())));
}

void LabelTools::choose_edits_file() {
  const Path path =
      ask_where(window(), "Keep the edits in", workspace_.edits().path(), "Edits (*.yaml)");
  if (!path.empty()) workspace_.keep_edits_in(path);
}

void LabelTools::save_flags() {
  if (!workspace_.observation() || errands_.exporter().busy()) {
    pages_.banner().say("Flags can be saved when an observation is open and no export is running.",
                        Banner::Kind::error);
    return;
  }
  const bool plain = !workspace_.observation()->files().front()->times_jd.known();
  const Path path = ask_where(window(), "Save flags", plain ? "flags.npy" : "flags.h5",
                              plain ? "NumPy (*.npy)" : "UVFlag (*.h5)");
  if (!path.empty()) errands_.start_saving_flags(path);
}

}  // namespace rfiscope::gui
