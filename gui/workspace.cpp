#include "gui/workspace.h"

#include <QDir>
#include <QStandardPaths>

#include "config/edits_file.h"
#include "gui/text.h"
#include "stages/stages.h"

namespace rfiscope::gui {
namespace {

Path usual_edits_path(const Input& input) {
  if (!input.files.empty()) return sidecar_of(input);
  const QString directory =
      QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/rfiscope";
  QDir().mkpath(directory);
  return Path(directory.toStdString()) / "built-in.edits.yaml";
}

}  // namespace

template <class Change>
void Workspace::change_request(Change change) {
  const FrameRequest before = request_;
  change(request_);
  if (request_ == before || !request_.subject.waterfall) return;
  // They are on their way.
  if (combining_stages(pipeline()) > 0 && !request_.subject.waterfall->has_siblings()) return;
  painter_.submit([this, request = request_](const Progress& progress) -> Worker::Sequel {
    return [this, frame = previewer_.frame(request, progress)] { emit frame_ready(frame); };
  });
}

Workspace::Workspace(Device device, Pipeline pipeline, std::int64_t memory)
    : device_(device),
      memory_(memory),
      backend_(make_backend(device)),
      preview_memory_(prepare_preview(*backend_, memory)),
      previewer_(*backend_, canvas_bytes_within(*backend_, preview_memory_)),
      source_(*backend_, preview_memory_) {
  request_.subject.pipeline = std::move(pipeline);
  for (const Worker* worker : {&opener_, &painter_, &exporter_}) {
    connect(worker, &Worker::failed, this, &Workspace::failed);
  }
  connect(&opener_, &Worker::progressed, this, &Workspace::reading);
  connect(&opener_, &Worker::finished, this, [this] { emit reading(100); });
  connect(&source_, &WaterfallSource::progressed, this, &Workspace::reading);
  connect(&source_, &WaterfallSource::arrived, this,
          [this](const WaterfallSource::Loaded& waterfall) {
            emit reading(100);
            change_request([&](FrameRequest& request) { request.subject.waterfall = waterfall; });
          });
  connect(&source_, &WaterfallSource::failed, this, [this](const QString& sentence) {
    emit reading(100);
    emit choice_changed();
    emit failed(sentence, -1);
  });
}

void Workspace::open(Input input, const std::optional<Path>& edits) {
  input.memory = memory_;
  const bool same =
      !edits && observation_ && usual_edits_path(input) == usual_edits_path(observation_->input());
  const Path edits_path = edits.value_or(usual_edits_path(input));
  opener_.submit([=, this, siblings = combining_stages(pipeline()) > 0](
                     const Progress& progress) -> Worker::Sequel {
    std::shared_ptr<Observation> observation;
    try {
      observation = std::make_shared<Observation>(input, part_of(progress, 0, 0.5));
    } catch (const ArrayUnnamed& problem) {
      return [=, this, offers = problem.offers] { emit array_needed(input, offers); };
    }
    const WaterfallId id = observation->first_to_show();
    return
        [=, this, waterfall = source_.read(*observation, id, siblings, part_of(progress, 0.5, 1))] {
          observation_ = observation;
          warnings_ = observation->warnings();
          if (!same || !edits_.unsaved())
            edits_ = {same ? edits_.path() : edits_path, observation, warnings_};
          source_.start(observation, id, waterfall);
          source_.need_siblings(combining_stages(pipeline()) > 0);
          emit edits_changed();
          emit observation_changed();
          emit choice_changed();
          change_request([&](FrameRequest& request) {
            request.subject.waterfall = waterfall;
            request.subject.edits = edits_.edits();
            request.subject.focus.reset();
            ++request.limits_epoch;
          });
        };
  });
}

void Workspace::choose(WaterfallId id) {
  if (id == chosen()) return;
  source_.choose(id);
  emit choice_changed();
  if (!source_.waiting()) emit reading(100);
}

void Workspace::set_pipeline(const Pipeline& pipeline) {
  change_request([&](FrameRequest& request) { request.subject.pipeline = pipeline; });
  source_.need_siblings(combining_stages(pipeline) > 0);
  emit pipeline_changed();
}

void Workspace::set_page(Page page) {
  change_request([&](FrameRequest& request) { request.subject.page = page; });
}

void Workspace::set_focus(Point sample) {
  change_request([&](FrameRequest& request) { request.subject.focus = sample; });
}

void Workspace::set_view(const Viewport& viewport, Shape pane_pixels) {
  change_request([&](FrameRequest& request) {
    request.viewport = viewport;
    request.pixels = pane_pixels;
  });
}

void Workspace::set_shrinking(std::optional<Shrinking> shrinking) {
  change_request([&](FrameRequest& request) { request.shrinking = shrinking; });
}

void Workspace::set_judged(bool judged) {
  change_request([&](FrameRequest& request) { request.subject.judged = judged; });
}

void Workspace::change_edits(const std::function<void(EditBook&)>& change) {
  if (!observation_) return;
  try {
    change(edits_);
  } catch (const Error& problem) {
    const char* mend =
        edits_.unsaved()
            ? " The edits are not saved; Labels ▸ Keep the edits in… chooses another file."
            : "";
    emit failed(QString(problem.what()) + mend, -1);
  }
  change_request([&](FrameRequest& request) { request.subject.edits = edits_.edits(); });
  emit edits_changed();
}

void Workspace::start_saving_flags(const Path& output) {
  const FlagOptions options{.output = output,
                            .existing = Existing::replace,
                            .memory = {memory_},
                            .edits = *edits_.edits()};
  exporter_.submit([=, this, input = observation_->input(), pipeline = pipeline(),
                    kept = edits_.path()](const Progress& progress) -> Worker::Sequel {
    require_distinct(output, {&kept, 1});
    Observation observation(input, part_of(progress, 0, 0));
    const FlagReport report =
        flag_observation(observation, pipeline, *make_backend(device_), options, progress);
    return [=, this] { emit flags_saved(qt(report.summary(options)), report.warnings); };
  });
}

void Workspace::refit_limits() {
  change_request([](FrameRequest& request) { ++request.limits_epoch; });
}

void Workspace::start_export(const Selection& selection, ExportOptions options) {
  Input input = observation_->input();
  input.selection = selection;
  options.memory = {memory_};
  options.edits = *edits_.edits();
  exporter_.submit([=, this, pipeline = pipeline()](const Progress& progress) -> Worker::Sequel {
    Observation observation(input, part_of(progress, 0, 0));
    const ExportReport report =
        export_dataset(observation, pipeline, *make_backend(device_), options, progress);
    return [=, this] { emit exported(report, options.output); };
  });
}

}  // namespace rfiscope::gui
