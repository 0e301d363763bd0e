#include "gui/workspace.h"

namespace rfiscope::gui {

Workspace::Workspace(Device device, Pipeline pipeline)
    : device_(device), backend_(make_backend(device)), previewer_(*backend_) {
  request_.subject.pipeline = std::move(pipeline);
  for (const Worker* worker : {&opener_, &reader_, &painter_, &exporter_}) {
    connect(worker, &Worker::failed, this, &Workspace::failed);
  }
  connect(&reader_, &Worker::failed, this, [this] {
    chosen_ = shown_;
    emit choice_changed();
  });
}

template <class Change>
void Workspace::change_request(Change change) {
  const FrameRequest before = request_;
  change(request_);
  if (request_ == before || !request_.subject.waterfall) return;
  painter_.submit([this, request = request_](const Progress& progress) -> Worker::Sequel {
    return [this, frame = previewer_.frame(request, progress)] { emit frame_ready(frame); };
  });
}

void Workspace::open(const Input& input) {
  opener_.submit([this, input](const Progress& progress) -> Worker::Sequel {
    const auto observation = std::make_shared<Observation>(input.open());
    const WaterfallId id = observation->first_to_show();
    const auto waterfall = std::make_shared<Waterfall>(read_waterfall(*observation, id, progress));
    return [=, this] {
      reader_.cancel();
      input_ = input;
      observation_ = observation;
      chosen_ = shown_ = id;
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
  if (std::exchange(chosen_, id) == id) return;
  emit choice_changed();
  reader_.submit([this, id,
                  observation = observation_](const Progress& progress) -> Worker::Sequel {
    const auto waterfall = std::make_shared<Waterfall>(read_waterfall(*observation, id, progress));
    return [=, this] {
      if (observation != observation_) return;
      shown_ = id;
      change_request([&](FrameRequest& request) { request.subject.waterfall = waterfall; });
    };
  });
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

void Workspace::refit_limits() {
  change_request([](FrameRequest& request) { ++request.limits_epoch; });
}

void Workspace::start_export(const Selection& selection, const ExportOptions& options) {
  const Input input{input_.files, input_.options, selection};
  exporter_.submit([=, this, pipeline = pipeline()](const Progress& progress) -> Worker::Sequel {
    Observation observation = input.open();
    const ExportReport report =
        export_dataset(observation, pipeline, *make_backend(device_), options, progress);
    return [=, this] { emit exported(report, options.output); };
  });
}

}  // namespace rfiscope::gui
