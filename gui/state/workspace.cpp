#include "gui/state/workspace.h"

#include <QDir>
#include <QStandardPaths>

#include <algorithm>

#include "catalogue/transmitters.h"
#include "flags/sidecars.h"
#include "stages/roles.h"

namespace rfiscope::gui {
namespace {

/// The built-in observation has no data file for a sidecar to lie beside.
Path built_in_edits_path() {
  const QString directory =
      QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/rfiscope";
  QDir().mkpath(directory);
  return Path(directory.toStdString()) / "built-in.edits.yaml";
}

}  // namespace

Workspace::Workspace(BackendMaker maker, Pipeline pipeline, std::int64_t memory)
    : maker_(std::move(maker)), memory_(memory), advisor_(maker_), source_(add_engine().budget) {
  request_.subject.pipeline = std::move(pipeline);
  for (const Worker* worker : {&opener_, &dataset_opener_, &preview_worker_})
    connect(worker, &Worker::failed, this, &Workspace::failed);
  for (const Worker* worker : {&preview_worker_, &advisor_.worker(), &surveys_.worker()})
    connect(worker, &Worker::gpu_failed, this, &Workspace::leave_gpu);
  connect(&surveys_, &SurveySource::failed, this, &Workspace::failed);
  connect(&surveys_, &SurveySource::changed, this,
          [this] { change_request([](FrameRequest&) {}); });
  connect(&opener_, &Worker::progressed, this, &Workspace::reading);
  connect(&opener_, &Worker::finished, this, [this] { emit reading(100); });
  connect(&source_, &WaterfallLoader::progressed, this, &Workspace::reading);
  connect(&source_, &WaterfallLoader::arrived, this,
          [this](const WaterfallLoader::Loaded& waterfall) {
            emit reading(100);
            change_request([&](FrameRequest& request) { request.subject.waterfall = waterfall; });
          });
  connect(&source_, &WaterfallLoader::failed, this, [this](const QString& sentence) {
    emit reading(100);
    emit choice_changed();
    emit failed(sentence, -1);
  });
}

void Workspace::change_request(const std::function<void(FrameRequest&)>& change) {
  const FrameRequest before = request_;
  change(request_);
  FrameSubject& subject = request_.subject;
  // Only the Overview gets the survey, so that its updates do not recompute the other pages.
  surveys_.set_wanted(subject.page == Page::overview, subject.pipeline);
  subject.survey = subject.page == Page::overview ? surveys_.full_survey() : nullptr;
  if (subject.page == Page::compare && !subject.pinned) subject.pinned = subject.pipeline;
  if (subject.page != Page::compare) request_.hidden.reset();
  if (subject.page != Page::patches && std::exchange(subject.dataset, nullptr))
    subject.gallery_page = {subject.gallery_page.by_share};
  if (request_ == before) return;

  answered_ = false;
  source_.need_siblings(subject.needs_siblings());
  // An unusable waterfall is being read again, and its arrival will request the frame.
  if (subject.waterfall && source_.usable()) submit(false);
  if (subject != before.subject) emit subject_changed();
}

void Workspace::submit(bool only_probe) {
  preview_worker_.submit([this, only_probe, request = request_,
                          &previewer = engines_.back().previewer](
                             const Progress& progress) -> Worker::Continuation {
    return [=, this, frame = previewer.frame(request, progress)] {
      FrameRequest wanted = request_;
      wanted.probe = request.probe;
      answered_ = wanted == request;
      if (answered_ && !frame.subject.dataset) advisor_.consider(frame.subject);
      // Reads on, or catches up with the cursor, unless that would replace a queued job for a whole
      // frame.
      if (answered_ && !preview_worker_.busy() && (frame.share_drawn < 1 || request_ != request))
        submit(frame.share_drawn == 1);
      only_probe ? emit profiles_ready(frame.profiles) : emit frame_ready(frame);
    };
  });
}

// The cursor must neither restart a slow frame nor retry one that has failed.
void Workspace::set_probe(const Probe& probe) {
  if (std::exchange(request_.probe, probe) != probe && answered_ && !preview_worker_.busy())
    submit(true);
}

void Workspace::refit_limits() {
  change_request([](FrameRequest& request) { ++request.limits_epoch; });
  emit limits_refitted();
}

void Workspace::leave_gpu(const QString& cause) {
  if (backend().uses_host_memory()) return;
  maker_ = backends_on(Device::cpu);
  source_.set_budget(add_engine().budget);
  answered_ = false;
  if (subject().waterfall && source_.usable()) submit(false);
  emit left_gpu(cause + ", so the window goes on with the CPU until it is closed.");
}

std::optional<PredictionFiles> Workspace::predictions() const {
  std::optional<PredictionFiles> files = predictions_;
  if (files) files->threshold = subject().threshold;
  return files;
}

std::vector<Path> Workspace::read_paths() const {
  std::vector<Path> paths = observation_ ? observation_->stored_files() : std::vector<Path>();
  if (predictions_) paths.insert(paths.end(), {predictions_->predictions, predictions_->dataset});
  if (transmitter_table_) paths.push_back(*transmitter_table_);
  return paths;
}

std::vector<Path> Workspace::protected_paths() const {
  std::vector<Path> paths = read_paths();
  std::ranges::copy(edits_.paths(), std::back_inserter(paths));
  return paths;
}

void Workspace::use_transmitters(const std::optional<Path>& table) {
  const auto loaded = load_transmitters(table);
  change_request([&](FrameRequest& request) { request.subject.transmitters = loaded; });
  transmitter_table_ = table;
}

void Workspace::open_dataset(const Path& path) {
  dataset_opener_.submit([this, path](const Progress&) -> Worker::Continuation {
    return [this, dataset = std::make_shared<const Dataset>(path)] {
      change_request([&](FrameRequest& request) {
        request.subject.dataset = dataset;
        request.subject.page = Page::patches;
        request.subject.gallery_page = {request.subject.gallery_page.by_share};
      });
    };
  });
}

void Workspace::reopen() {
  open(observation_->input(), {}, predictions(), chosen());
}

void Workspace::open(Input input, const std::optional<Path>& edits,
                     const std::optional<PredictionFiles>& predictions,
                     std::optional<WaterfallId> id) {
  emit opening();
  input.memory = memory_;
  opener_.submit([=, this, siblings = subject().needs_siblings(), budget = engines_.back().budget](
                     const Progress& progress) -> Worker::Continuation {
    Opened opened;
    try {
      opened.observation = std::make_shared<Observation>(input, part_of(progress, 0, 0.5));
    } catch (const ArrayUnnamed& problem) {
      return [=, this, offers = problem.offers] {
        emit array_needed(input, edits, predictions, offers);
      };
    }
    opened.prediction_files = predictions;
    if (predictions)
      opened.predictions = std::make_shared<Predictions>(*predictions, *opened.observation);
    opened.lengths = opened.observation->baseline_lengths();
    const std::vector<WaterfallGroup>& groups = opened.observation->groups();
    const bool has_id =
        id && id->group < std::ssize(groups) && id->pol < std::ssize(groups[id->group].pols);
    opened.id = has_id ? *id : opened.observation->first_to_show();
    opened.waterfall = WaterfallLoader::read(*opened.observation, opened.predictions, opened.id,
                                             siblings, budget, part_of(progress, 0.5, 1));
    return [=, this] { take_opened(opened, edits); };
  });
}

void Workspace::take_opened(const Opened& opened, const std::optional<Path>& edits_path) {
  const Input& input = opened.observation->input();
  const bool same =
      !edits_path && observation_ && sidecars_of(input) == sidecars_of(observation_->input());
  std::optional<Path> chosen = same ? edits_.chosen_file() : edits_path;
  if (!chosen && input.files.empty()) chosen = built_in_edits_path();
  // The first observation may come after a dataset that was asked for with it.
  const bool first = !std::exchange(observation_, opened.observation);
  predictions_ = opened.prediction_files;
  lengths_ = opened.lengths;
  warnings_.clear();
  if (!same || !edits_.unsaved()) {
    edits_ = {chosen, observation_, warnings_};
    undo_.forget_strokes();
  }
  // The edits' warnings come first, since only the first few are shown.
  std::ranges::copy(observation_->warnings(), std::back_inserter(warnings_));
  surveys_.start(*observation_, edits_.edits(), opened.waterfall->first_passes);
  source_.start(observation_, opened.predictions, opened.id, opened.waterfall);
  change_request([&](FrameRequest& request) {
    request.subject.waterfall = opened.waterfall;
    request.subject.edits = edits_.edits();
    request.subject.focus.reset();
    if (!first) request.subject.dataset.reset();
    if (predictions_) request.subject.threshold = predictions_->threshold;
    request.subject.gallery_page = {request.subject.gallery_page.by_share};
    request.viewport = {};
    ++request.limits_epoch;
  });
  emit edits_changed();
  emit observation_changed();
  emit choice_changed();
  emit limits_refitted();
}

void Workspace::choose(WaterfallId id) {
  if (id == chosen()) return;
  source_.choose(id);
  emit choice_changed();
  if (!source_.waiting()) emit reading(100);
}

void Workspace::cancel_reading() {
  opener_.cancel();
  source_.cancel();
  if (observation_) emit choice_changed();
}

void Workspace::apply_pipeline(const Pipeline& pipeline) {
  if (pipeline != subject().pipeline) advisor_.stop();
  change_request([&](FrameRequest& request) {
    FrameSubject& subject = request.subject;
    if (!std::ranges::equal(pipeline.stages, subject.pipeline.stages, {}, &Stage::name,
                            &Stage::name))
      subject.until.reset();
    subject.pipeline = pipeline;
  });
  emit pipeline_changed();
}

void Workspace::set_pipeline(const Pipeline& pipeline) {
  undo_.record_change(subject().pipeline, pipeline);
  apply_pipeline(pipeline);
}

void Workspace::replace_pipeline(const Pipeline& pipeline) {
  close_step();
  set_pipeline(pipeline);
  close_step();
  refit_limits();
}

void Workspace::return_to(const Pipeline& pipeline) {
  const auto scaling = [](const Pipeline& of) {
    const std::optional<int> stage = last_enabled(of, "standardize");
    return stage ? of.stages[*stage] : Stage();
  };
  const bool rescaled = scaling(pipeline) != scaling(subject().pipeline);
  apply_pipeline(pipeline);
  if (rescaled) refit_limits();
}

void Workspace::undo() {
  if (!undo_.can_undo()) {
    undo_.record_undone_stroke();
    change_edits(&EditBook::undo);
    return;
  }
  const UndoStack::Step step = undo_.undo(pipeline());
  step ? return_to(*step) : change_edits(&EditBook::undo);
}

void Workspace::redo() {
  const UndoStack::Step step = undo_.redo(pipeline());
  step ? return_to(*step) : change_edits(&EditBook::redo);
}

void Workspace::add_stroke(const Edits& stroke, int series) {
  if (!observation_->groups().front().cube) undo_.record_stroke();
  change_edits([&](EditBook& book) { book.add(stroke, series); });
}

void Workspace::keep_edits_in(const Path& path) {
  change_edits([&](EditBook& book) {
    require_distinct(path, read_paths());
    book.keep_in(path);
  });
}

void Workspace::change_edits(const std::function<void(EditBook&)>& change) {
  if (!observation_) return;
  try {
    change(edits_);
  } catch (const std::exception& problem) {
    const char* mend =
        edits_.unsaved()
            ? " The edits are not saved; Labels ▸ Keep the edits in… chooses another file."
            : "";
    emit failed(QString(problem.what()) + mend, -1);
  }
  surveys_.set_edits(edits_.edits());
  change_request([&](FrameRequest& request) { request.subject.edits = edits_.edits(); });
  emit edits_changed();
}

}  // namespace rfiscope::gui
