#include "gui/state/workspace.h"

#include <algorithm>

#include "catalogue/transmitters.h"
#include "flags/sidecars.h"
#include "gui/state/data_directory.h"
#include "stages/roles.h"

namespace rfiscope::gui {

Workspace::Workspace(BackendMaker maker, Pipeline pipeline, std::int64_t memory)
    : maker_(std::move(maker)), memory_(memory), advisor_(maker_), source_(draw_with(maker_())) {
  request_.subject.pipeline = std::move(pipeline);
  for (const Worker* worker : {&sorter_, &opener_, &dataset_opener_, &frames_.worker()})
    connect(worker, &Worker::failed, this, &Workspace::failed);
  for (const Worker* worker : {&frames_.worker(), &advisor_.worker(), &surveys_.worker()})
    connect(worker, &Worker::gpu_failed, this, &Workspace::leave_gpu);
  connect(&frames_, &FrameSource::frame_ready, this, [this](const Frame& frame, bool current) {
    if (current && !frame.subject.dataset) advisor_.consider(frame.subject);
    emit frame_ready(frame);
  });
  connect(&frames_, &FrameSource::draft_ready, this, &Workspace::draft_ready);
  connect(&frames_, &FrameSource::profiles_ready, this, &Workspace::profiles_ready);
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

PreviewBudget Workspace::draw_with(std::shared_ptr<Backend> backend) {
  Backend& own = *backends_.emplace_back(std::move(backend));
  if (backends_.size() == 1) memory_at_start_ = Memory::within(memory_);
  const PreviewBudget budget(own, memory_at_start_);
  // A running frame may still use the previewer after a change of back end. Once the last user lets
  // go, the back end's cache of freed blocks is shrunk, since nothing will reuse them.
  const auto retire = [&own](const Previewer* previewer) {
    delete previewer;
    own.set_batch_bytes(kMegabyte);
  };
  frames_.use({new Previewer(own, budget.canvas_bytes()), retire}, own.uses_host_memory());
  return budget;
}

void Workspace::move_to(std::shared_ptr<Backend> backend) {
  source_.set_budget(draw_with(std::move(backend)));
  if (subject().waterfall && source_.usable()) frames_.ask(request_);
}

void Workspace::start_gpu(const std::function<DeviceChoice()>& choose, const BackendMaker& on_gpu) {
  awaits_gpu_ = true;
  // A job that begins meanwhile waits for the GPU on its own thread.
  maker_ = [=, first = maker_] { return choose().device == Device::cuda ? on_gpu() : first(); };
  gpu_starter_.submit([=, this](const Progress&) -> Worker::Continuation {
    DeviceChoice choice;
    std::shared_ptr<Backend> backend;
    try {
      choice = choose();
      if (choice.device == Device::cuda) backend = on_gpu();
    } catch (const std::exception& problem) {
      choice.warning = fmt::format("The CPU does the work. {}", problem.what());
    }
    return [=, this] {
      awaits_gpu_ = false;
      maker_ = backend ? on_gpu : backends_on(Device::cpu);
      if (backend) {
        constexpr std::int64_t kDriverBytes = 200 * kMegabyte;
        memory_at_start_.left -= kDriverBytes;
        move_to(backend);
      }
      emit backend_settled(QString::fromStdString(choice.warning.value_or("")));
    };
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

  source_.need_siblings(subject.needs_siblings());
  // An unusable waterfall is being read again, and its arrival will request the frame.
  if (subject.waterfall && source_.usable()) frames_.ask(request_);
  if (subject != before.subject) emit subject_changed();
}

void Workspace::refit_limits() {
  change_request([](FrameRequest& request) { ++request.limits_epoch; });
  emit limits_refitted();
}

void Workspace::leave_gpu(const QString& cause) {
  if (backend().uses_host_memory()) return;
  maker_ = backends_on(Device::cpu);
  move_to(maker_());
  emit backend_settled(cause + ", so the window goes on with the CPU until it is closed.");
}

std::optional<PredictionFiles> Workspace::predictions() const {
  std::optional<PredictionFiles> files = predictions_;
  if (files) files->threshold = subject().threshold;
  return files;
}

std::vector<Path> Workspace::read_paths() const {
  std::vector<Path> paths = observation_ ? observation_->stored_files() : std::vector<Path>();
  if (predictions_) paths.insert(paths.end(), {predictions_->predictions, predictions_->dataset});
  if (subject().network) paths.push_back(subject().network->network.file());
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

void Workspace::sort_out_datasets(
    const std::vector<Path>& paths,
    const std::function<void(const std::vector<Path>&, const std::vector<Path>&)>& take) {
  sorter_.submit([=](const Progress&) -> Worker::Continuation {
    std::vector<Path> datasets;
    std::vector<Path> others;
    for (const Path& path : paths) (Dataset::is_at(path) ? datasets : others).push_back(path);
    return [=] { take(datasets, others); };
  });
}

void Workspace::reopen(const Input& input) {
  open(input, {}, predictions(), place());
}

void Workspace::open(Input input, const std::optional<Path>& edits,
                     const std::optional<PredictionFiles>& predictions,
                     const std::optional<Place>& place) {
  emit opening();
  input.memory = memory_;
  opener_.submit([=, this, siblings = subject().needs_siblings(), budget = source_.budget(),
                  before = observation_, kept_in = edits_.chosen_file(),
                  writing = edits_.writing()](const Progress& progress) -> Worker::Continuation {
    const auto opened = std::make_shared<Opened>();
    try {
      opened->observation = std::make_shared<Observation>(input, part_of(progress, 0, 0.5));
    } catch (const ArrayUnnamed& problem) {
      return [=, this, offers = problem.offers] {
        emit array_needed(input, edits, predictions, offers);
      };
    }
    Observation& observation = *opened->observation;
    opened->prediction_files = predictions;
    if (predictions) opened->predictions = std::make_shared<Predictions>(*predictions, observation);
    opened->lengths = observation.baseline_lengths();
    opened->id = place ? place->in(observation) : observation.first_to_show();
    opened->waterfall = WaterfallLoader::read(observation, opened->predictions, opened->id,
                                              siblings, budget, part_of(progress, 0.5, 1));

    opened->same_files = !edits && before && sidecars_of(input) == sidecars_of(before->input());
    opened->kept_in = kept_in;
    std::optional<Path> chosen = opened->same_files ? kept_in : edits;
    // The built-in observation has no data file for a sidecar to lie beside.
    if (!chosen && input.files.empty()) chosen = data_directory() / "built-in.edits.yaml";
    if (writing.valid()) writing.wait();
    // The edits' warnings come first, since only the first few are shown.
    opened->edits = {chosen, opened->observation, opened->warnings};
    std::ranges::copy(observation.warnings(), std::back_inserter(opened->warnings));
    return [=, this] { take_opened(*opened); };
  });
}

void Workspace::take_opened(Opened& opened) {
  // For the same files, the present edits are kept if some are unsaved, or if the user chose
  // another file for them while these were opening.
  const bool replaceable = finish_saving_edits() && edits_.chosen_file() == opened.kept_in;
  if (replaceable || !opened.same_files) {
    edits_ = std::move(opened.edits);
    edits_.reload_changed();  // The user may have painted meanwhile.
    undo_.forget<UndoStack::Stroke>();
  }
  if (!opened.same_files) undo_.forget<UndoStack::Exclusion>();
  // The first observation may come after a dataset that was asked for with it.
  const bool first = !std::exchange(observation_, opened.observation);
  predictions_ = opened.prediction_files;
  lengths_ = std::move(opened.lengths);
  warnings_ = std::move(opened.warnings);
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
  take_step(undo_.undo(undoable_state()), &EditBook::undo);
}

void Workspace::redo() {
  take_step(undo_.redo(undoable_state()), &EditBook::redo);
}

UndoStack::Present Workspace::undoable_state() const {
  return {pipeline(), {observation_ ? observation_->input().selection.exclude_antenna : ""}};
}

void Workspace::take_step(const UndoStack::Step& step, void (EditBook::*of_stroke)()) {
  if (const auto* earlier = std::get_if<Pipeline>(&step)) {
    return_to(*earlier);
  } else if (const auto* exclusion = std::get_if<UndoStack::Exclusion>(&step)) {
    reopen_without(exclusion->antennas);
  } else {
    change_edits(of_stroke);
  }
}

void Workspace::exclude_antennas(const std::string& antennas) {
  undo_.record(undoable_state().exclusion);
  reopen_without(antennas);
}

void Workspace::reopen_without(const std::string& antennas) {
  Input input = observation_->input();
  input.selection.exclude_antenna = antennas;
  reopen(input);
}

void Workspace::add_stroke(const Edits& stroke, int series) {
  if (!observation_->groups().front().cube) undo_.record(UndoStack::Stroke());
  change_edits([&](EditBook& book) { book.add(stroke, series); });
}

void Workspace::keep_edits_in(const Path& path) {
  change_edits([&](EditBook& book) {
    require_distinct(path, read_paths());
    book.keep_in(path);
  });
}

bool Workspace::finish_saving_edits() {
  if (edits_.writing().valid()) change_edits(&EditBook::finish_writing);
  return !edits_.write_failed();
}

void Workspace::change_edits(const std::function<void(EditBook&)>& change) {
  if (!observation_) return;
  try {
    change(edits_);
  } catch (const std::exception& problem) {
    const char* mend =
        edits_.write_failed()
            ? " The edits are not saved; Labels ▸ Keep the edits in… chooses another file."
            : "";
    emit failed(QString(problem.what()) + mend, -1);
  }
  if (edits_.writing().valid()) {
    edit_watcher_.submit(
        [this, writing = edits_.writing()](const Progress&) -> Worker::Continuation {
          writing.wait();
          return [this] { finish_saving_edits(); };
        });
  }
  surveys_.set_edits(edits_.edits());
  change_request([&](FrameRequest& request) { request.subject.edits = edits_.edits(); });
  emit edits_changed();
}

}  // namespace rfiscope::gui
