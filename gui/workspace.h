#pragma once

#include "engine/device.h"
#include "engine/export.h"
#include "engine/flagging.h"
#include "gui/edit_book.h"
#include "gui/waterfall_source.h"

namespace rfiscope::gui {

/// The window's state, and the threads that do its work. Whatever fails leaves it as it was.
class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace(Device device, Pipeline pipeline, std::int64_t memory = kDefaultMemory);

  const Backend& backend() const { return *backend_; }
  /// Null until the first has been opened.
  std::shared_ptr<const Observation> observation() const { return observation_; }
  WaterfallId chosen() const { return source_.chosen(); }
  const Pipeline& pipeline() const { return request_.subject.pipeline; }
  Page page() const { return request_.subject.page; }
  /// Whether a file or a frame is on its way.
  bool busy() const { return opener_.busy() || source_.busy() || painter_.busy(); }

  const EditBook& edits() const { return edits_; }
  /// About the files and their edits.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Unless `edits` is given, they are where they were for the same files, or else in the sidecar.
  void open(Input input, const std::optional<Path>& edits = {});
  void choose(WaterfallId id);
  void set_pipeline(const Pipeline& pipeline);
  void set_page(Page page);
  void set_focus(Point sample);
  void set_view(const Viewport& viewport, Shape pane_pixels);
  void set_shrinking(std::optional<Shrinking> shrinking);
  void set_judged(bool judged);
  void refit_limits();
  void change_edits(const std::function<void(EditBook&)>& change);

  /// It has files, a back end and memory of its own, so that tuning can go on meanwhile.
  void start_export(const Selection& selection, ExportOptions options);
  /// Likewise, for the whole selection.
  void start_saving_flags(const Path& output);
  Worker& exporter() { return exporter_; }

 signals:
  void observation_changed();
  /// In place of `failed`, for an HDF5 file that needs an array to be named.
  void array_needed(const Input& input, const std::vector<ArrayUnnamed::Offer>& offers);
  void choice_changed();
  /// While a file or a waterfall is awaited; 100 when it is no longer.
  void reading(int percent);
  void pipeline_changed();
  void frame_ready(const Frame& frame);
  void exported(const ExportReport& report, const Path& output);
  void flags_saved(const QString& summary, const std::vector<std::string>& warnings);
  void edits_changed();
  void failed(const QString& sentence, int stage);

 private:
  template <class Change>
  void change_request(Change change);

  Device device_;
  std::int64_t memory_;
  std::unique_ptr<Backend> backend_;
  Memory preview_memory_;
  Previewer previewer_;
  std::shared_ptr<Observation> observation_;
  EditBook edits_;
  std::vector<std::string> warnings_;
  FrameRequest request_;

  // Last, so that they stop before what they use is gone.
  WaterfallSource source_;
  Worker opener_;
  Worker painter_{std::chrono::milliseconds(250)};
  Worker exporter_;
};

}  // namespace rfiscope::gui
