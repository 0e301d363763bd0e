#include "gui/actions/pipeline_actions.h"

#include <QMessageBox>

#include "config/pipeline_file.h"
#include "gui/dialogs/ask_where.h"
#include "gui/widgets/icons.h"
#include "stages/roles.h"

namespace rfiscope::gui {
namespace {

constexpr auto kPipelineFilter = "Pipelines (*.yaml *.yml);;All files (*)";

bool is_flagger(const Stage& stage) {
  return stage.type->role == Role::finds_rfi;
}

}  // namespace

PipelineActions::PipelineActions(Workspace& workspace, BackgroundJobs& jobs, PageArea& pages,
                                 QMenu& menu, std::string origin)
    : QObject(&menu),
      workspace_(workspace),
      pages_(pages),
      origin_(std::move(origin)),
      saved_(workspace.pipeline()) {
  menu.addAction("&Load…", QKeySequence("Ctrl+Shift+O"), this, [this] {
    const QString path =
        QFileDialog::getOpenFileName(pages_.window(), "Load a pipeline", {}, kPipelineFilter);
    if (!path.isEmpty()) load(path);
  });
  save_ = menu.addAction("&Save…", QKeySequence("Ctrl+S"), this, &PipelineActions::save_as);
  save_->setIconText("Save…");
  save_->setIcon(icon_named("save"));
  save_->setToolTip("Saves the pipeline as a YAML file (Ctrl+S)");
  menu.addAction("Save as SAM-RFI's &config…", this, &PipelineActions::save_config);
  menu.addAction("&Use the shown dataset's", this, [this] {
    if (const auto dataset = workspace_.subject().dataset) load(qt(dataset->root().string()));
  });
  presets_ = menu.addMenu(icon_named("presets"), "&Presets");
  presets().setToolTip("Replaces the pipeline; Ctrl+Z brings it back");
  for (const std::string& name : preset_names())
    presets_->addAction(qt(name), this, [=, this] { load(qt(name)); });
  menu.addSeparator();

  find_ = menu.addAction(icon_named("find"), "F&ind RFI", QKeySequence("Ctrl+I"), this,
                         &PipelineActions::find_rfi);
  find_->setCheckable(true);
  find_->setToolTip(
      "Labels RFI with the pipeline's flagger, which is added if there is none (Ctrl+I)");
  const auto follow_flagger = [this] {
    find_->setChecked(has_enabled(workspace_.pipeline(), Role::finds_rfi));
  };
  connect(&workspace, &Workspace::pipeline_changed, this, follow_flagger);
  follow_flagger();
  add_fit_menu(menu, jobs);
  menu.addAction("Pin as &A", QKeySequence("Ctrl+K"), this, [this] {
    workspace_.change_request(
        [](FrameRequest& request) { request.subject.pinned = request.subject.pipeline; });
    pages_.banner().say(
        "Pinned the pipeline as A; the Compare page shows how your changes differ from it.",
        Banner::Kind::news);
  });
  menu.addAction("Go &back to A", this, [this] {
    workspace_.set_pipeline(Pipeline(workspace_.subject().pinned.value_or(workspace_.pipeline())));
  });
  menu.addSeparator();

  deform_ = menu.addAction(icon_named("deform"), "&Deform by hand", QKeySequence("Ctrl+H"));
  deform_->setIconText("Deform");
  connect(deform_, &QAction::toggled, &pages, &PageArea::set_deforming);
  deform_->setCheckable(true);
  deform_->setToolTip(
      "Drag a channel to translate it, the knob to rotate it (with Shift by 15°), and the ring to "
      "move the centre (Ctrl+H).");
  new_draw_ = menu.addAction(icon_named("dice"), "&New draw", QKeySequence("Ctrl+R"), &pages,
                             &PageArea::draw_anew);
  new_draw_->setToolTip("Shows other random draws, by going on to the next seed (Ctrl+R)");
}

void PipelineActions::add_fit_menu(QMenu& pipeline_menu, BackgroundJobs& jobs) {
  using FitTo = BackgroundJobs::FitTo;
  fit_ = pipeline_menu.addMenu(icon_named("fit"), "&Fit");
  fitting().setToolTip("Sets the image channels' limits, means and deviations from the data");
  const auto add = [&](const char* text, const char* keys, FitTo scope, FitRanges ranges) {
    fit_->addAction(text, QKeySequence(keys), this, [=, this, &jobs] {
      if (workspace_.observation()) jobs.start_fit(scope, ranges);
    });
  };
  add("Fit to this &waterfall", "Ctrl+F", FitTo::waterfall, FitRanges::renewed);
  add("Fit to the whole &observation", "Ctrl+Shift+F", FitTo::observation, FitRanges::renewed);
  add("Renew only the &mean and deviation", "Ctrl+Alt+F", FitTo::observation, FitRanges::kept);
}

void PipelineActions::find_rfi(bool on) {
  Pipeline pipeline = workspace_.pipeline();
  std::vector<Stage>& stages = pipeline.stages;
  if (on && std::ranges::none_of(stages, is_flagger)) {
    const StageType& flagger = stage_type("flag_sumthreshold");
    stages.insert(stages.begin() + usual_place(stages, flagger), fresh_stage(flagger, stages));
  }
  for (Stage& stage : stages) stage.enabled = is_flagger(stage) ? on : stage.enabled;
  workspace_.set_pipeline(pipeline);
  if (on)
    emit flagger_switched_on(
        static_cast<int>(std::ranges::find_if(stages, is_flagger) - stages.begin()));
}

void PipelineActions::take(const Pipeline& pipeline, const std::string& origin) {
  origin_ = origin;
  workspace_.replace_pipeline(pipeline);
}

void PipelineActions::load(const QString& preset_or_path) {
  try {
    std::vector<std::string> notes;
    saved_ = load_pipeline(preset_or_path.toStdString(), &notes);
    origin_ = preset_or_path.toStdString();
    workspace_.replace_pipeline(saved_);
    notes.empty()
        ? pages_.banner().hide()
        : pages_.banner().report("Built the stages from the config's processing section.", notes);
  } catch (const std::exception& problem) {
    pages_.banner().say(problem.what(), Banner::Kind::error);
  }
}

bool PipelineActions::save_as() {
  // A SAM-RFI config has other sections that would be lost, so its name is not proposed.
  const bool from_file =
      (origin_.ends_with(".yaml") || origin_.ends_with(".yml")) && !is_config(origin_);
  const Path path = ask_where(pages_.window(), "Save the pipeline",
                              from_file ? origin_ : "pipeline.yaml", kPipelineFilter);
  if (path.empty()) return false;
  try {
    require_distinct(path, workspace_.protected_paths());
    save_pipeline(workspace_.pipeline(), path, IfExists::replace);
  } catch (const std::exception& problem) {
    pages_.banner().say(problem.what(), Banner::Kind::error);
    return false;
  }
  origin_ = path.string();
  saved_ = workspace_.pipeline();
  pages_.banner().say(qt("Saved the pipeline to " + origin_ + "."), Banner::Kind::news);
  return true;
}

void PipelineActions::save_config() {
  const Path path =
      ask_where(pages_.window(), "Write the processing section of a config, and keep the rest",
                "config.yaml", kPipelineFilter);
  if (path.empty()) return;
  try {
    require_distinct(path, workspace_.protected_paths());
    pages_.banner().report(qt("Wrote the processing section to " + path.string() + "."),
                           save_processing(workspace_.pipeline(), path, IfExists::replace));
  } catch (const std::exception& problem) {
    pages_.banner().say(problem.what(), Banner::Kind::error);
  }
}

bool PipelineActions::may_leave() {
  if (!unsaved()) return true;
  const auto answer = QMessageBox::question(
      pages_.window(), "rfiscope", "The pipeline has changes that are not saved.",
      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save_as());
}

}  // namespace rfiscope::gui
