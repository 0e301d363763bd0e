#pragma once

#include "engine/device.h"
#include "engine/export.h"
#include "gui/worker.h"
#include "preview/previewer.h"

namespace rfiscope::gui {

/// What to open: with no files, the built-in observation.
struct Input {
  std::vector<Path> files;
  OpenOptions options;
  Selection selection;

  Observation open() const { return Observation::open(files, options, selection); }
};

/// The window's state, and the threads that do its work. Whatever fails leaves it as it was.
class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace(Device device, Pipeline pipeline);

  const Backend& backend() const { return *backend_; }
  const Input& input() const { return input_; }
  /// Null until the first has been opened.
  std::shared_ptr<const Observation> observation() const { return observation_; }
  WaterfallId chosen() const { return chosen_; }
  const Pipeline& pipeline() const { return request_.subject.pipeline; }
  Page page() const { return request_.subject.page; }
  /// Whether a file or a frame is on its way.
  bool busy() const { return opener_.busy() || reader_.busy() || painter_.busy(); }

  void open(const Input& input);
  void choose(WaterfallId id);
  void set_pipeline(const Pipeline& pipeline);
  void set_page(Page page);
  void set_focus(Point sample);
  void set_view(const Viewport& viewport, Shape pane_pixels);
  void refit_limits();

  /// It has files and a back end of its own, so that tuning can go on meanwhile.
  void start_export(const Selection& selection, const ExportOptions& options);
  Worker& exporter() { return exporter_; }

 signals:
  void observation_changed();
  void choice_changed();
  void pipeline_changed();
  void frame_ready(const Frame& frame);
  void exported(const ExportReport& report, const Path& output);
  void failed(const QString& sentence, int stage);

 private:
  template <class Change>
  void change_request(Change change);

  Device device_;
  std::unique_ptr<Backend> backend_;
  Previewer previewer_;
  Input input_;
  std::shared_ptr<Observation> observation_;
  WaterfallId chosen_;
  WaterfallId shown_;
  FrameRequest request_;

  // Last, so that they stop before what they use is gone.
  Worker opener_;
  Worker reader_;
  Worker painter_{std::chrono::milliseconds(250)};
  Worker exporter_;
};

}  // namespace rfiscope::gui
