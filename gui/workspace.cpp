#include "gui/workspace.h"

namespace rfiscope::gui {

template <class Change>
void Workspace::change_request(Change change) {
  const FrameRequest before = request_;
  change(request_);
  if (request_ == before || !request_.subject.waterfall) return;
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

void Workspace::open(Input input) {
  input.memory = memory_;
  opener_.submit([this, input](const Progress& progress) -> Worker::Sequel {
    std::shared_ptr<Observation> observation;
    try {
      observation = std::make_shared<Observation>(input, part_of(progress, 0, 0.5));
    } catch (const ArrayUnnamed& problem) {
      return [=, this, offers = problem.offers] { emit array_needed(input, offers); };
    }
    const WaterfallId id = observation->first_to_show();
    return [=, this, waterfall = source_.read(*observation, id, part_of(progress, 0.5, 1))] {
      observation_ = observation;
      source_.start(observation, id, waterfall);
      emit observation_changed();
      emit choice_changed();
      change_request([&](FrameRequest& request) {
        request.subject.waterfall = waterfall;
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

void Workspace::refit_limits() {
  change_request([](FrameRequest& request) { ++request.limits_epoch; });
}

void Workspace::start_export(const Selection& selection, ExportOptions options) {
  Input input = observation_->input();
  input.selection = selection;
  options.memory = {memory_};
  exporter_.submit([=, this, pipeline = pipeline()](const Progress& progress) -> Worker::Sequel {
    Observation observation(input, part_of(progress, 0, 0));
    const ExportReport report =
        export_dataset(observation, pipeline, *make_backend(device_), options, progress);
    return [=, this] { emit exported(report, options.output); };
  });
}

}  // namespace rfiscope::gui
