// The window's state, and the threads that compute its frames. A failed operation changes nothing.

#pragma once

#include "engine/device.h"
#include "gui/state/advisor.h"
#include "gui/state/edit_book.h"
#include "gui/state/frame_source.h"
#include "gui/state/place.h"
#include "gui/state/survey_source.h"
#include "gui/state/undo_stack.h"
#include "gui/state/waterfall_loader.h"

namespace rfiscope::gui {

class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace(BackendMaker maker, Pipeline pipeline, std::int64_t memory = kDefaultMemory);

  const BackendMaker& maker() const { return maker_; }
  const Backend& backend() const { return *backends_.back(); }
  /// Returns null until an observation has been opened.
  std::shared_ptr<const Observation> observation() const { return observation_; }
  /// One length for each WaterfallGroup, in metres.
  const std::vector<double>& baseline_lengths() const { return lengths_; }
  WaterfallId chosen() const { return source_.chosen(); }
  /// Where the chosen waterfall is. There must be an observation.
  Place place() const { return Place::of(observation_->groups()[chosen().group], chosen().pol); }
  const FrameSubject& subject() const { return request_.subject; }
  const Pipeline& pipeline() const { return subject().pipeline; }
  const EditBook& edits() const { return edits_; }
  /// Returns the open predictions, with the threshold that the user has set since.
  std::optional<PredictionFiles> predictions() const;
  /// Returns the network while its page is shown. The flags that are saved then are the network's.
  std::optional<NetworkUse> shown_network() const {
    return subject().page == Page::network ? subject().network : std::nullopt;
  }
  const std::optional<Path>& transmitter_table() const { return transmitter_table_; }
  /// The files in use, which nothing that the window saves may replace.
  std::vector<Path> protected_paths() const;
  /// The warnings from opening the files and their edits.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Whether a file, a frame or the GPU is on its way, or edits are being written.
  bool busy() const {
    return sorter_.busy() || opener_.busy() || dataset_opener_.busy() || source_.busy() ||
           frames_.busy() || edit_watcher_.busy() || awaits_gpu_;
  }

  bool is_opening() const { return opener_.busy(); }

  SurveySource& surveys() { return surveys_; }
  Advisor& advisor() { return advisor_; }
  Worker& painter() { return frames_.worker(); }

  /// Opens files in the background, and starts on the waterfall most like `place`. Without `edits`,
  /// the edits are kept in sidecars, or where they were if the same files are already open.
  void open(Input input, const std::optional<Path>& edits = {},
            const std::optional<PredictionFiles>& predictions = {},
            const std::optional<Place>& place = {});
  /// Reads the same files anew, with these options, and stays as near as it can to its place.
  void reopen(const Input& input);
  /// Replaces the selection's --exclude-antenna, as a step that can be undone.
  void exclude_antennas(const std::string& antennas);
  /// Finds out in the background which paths are datasets, and hands `take` those and the others.
  void sort_out_datasets(
      const std::vector<Path>& paths,
      const std::function<void(const std::vector<Path>&, const std::vector<Path>&)>& take);
  /// Shows a dataset in the gallery, until another page is chosen.
  void open_dataset(const Path& path);
  void choose(WaterfallId id);
  void cancel_reading();
  /// Loads a table, or with none the built-in one. Throws an Error if it cannot be read.
  void use_transmitters(const std::optional<Path>& table);

  /// Successive calls merge into one undo step until `close_step`.
  void set_pipeline(const Pipeline& pipeline);
  /// Sets the pipeline as an undo step of its own, and autoscales the colours.
  void replace_pipeline(const Pipeline& pipeline);
  void close_step() { undo_.close_step(); }
  /// `older_edits` also counts the strokes from earlier sessions.
  bool can_undo(bool older_edits) const {
    return undo_.can_undo() || (older_edits && edits_.can_undo());
  }
  bool can_redo() const { return undo_.can_redo(); }
  void undo();
  void redo();

  /// `series` is the WaterfallGroup::series that was painted on.
  void add_stroke(const Edits& stroke, int series);
  void keep_edits_in(const Path& path);
  /// Waits until the edits are written, and returns whether they all could be.
  bool finish_saving_edits();

  /// Changes what is shown, and how. Not for the waterfall, pipeline, edits or survey.
  void change_request(const std::function<void(FrameRequest&)>& change);
  void set_probe(const Probe& probe) { frames_.set_probe(probe); }
  void refit_limits();

  /// Calls `choose` in the background, since CUDA can take seconds to start. If it chooses CUDA,
  /// the window moves to back ends made by `on_gpu`. Until then it draws with its first one.
  void start_gpu(const std::function<DeviceChoice()>& choose,
                 const BackendMaker& on_gpu = backends_on(Device::cuda));
  /// Whether no GPU is starting that may have room for more of the waterfall, and no more is being
  /// read.
  bool is_settled() const { return !awaits_gpu_ && !source_.waiting(); }
  /// Switches to the CPU for the rest of the session.
  void leave_gpu(const QString& cause);

 signals:
  /// Emitted when the GPU has started or failed. The warning may be empty.
  void backend_settled(const QString& warning);
  void opening();
  void observation_changed();
  /// Emitted instead of `failed` when the user must say which array of an HDF5 file to read.
  void array_needed(const Input& input, const std::optional<Path>& edits,
                    const std::optional<PredictionFiles>& predictions,
                    const std::vector<ArrayUnnamed::Offer>& offers);
  void choice_changed();
  /// Reports progress while a file or a waterfall is awaited; 100 ends the wait.
  void reading(int percent);
  void subject_changed();
  void pipeline_changed();
  void edits_changed();
  void limits_refitted();
  void frame_ready(const Frame& frame);
  /// Null takes the last draft away.
  void draft_ready(const std::shared_ptr<const Draft>& draft);
  void profiles_ready(const std::shared_ptr<const Profiles>& profiles);
  void failed(const QString& sentence, int stage);

 private:
  struct Opened {
    std::shared_ptr<Observation> observation;
    std::optional<PredictionFiles> prediction_files;
    std::shared_ptr<const Predictions> predictions;
    std::vector<double> lengths;
    EditBook edits;
    std::vector<std::string> warnings;
    bool same_files = false;      ///< Whether its edits are those that were open before.
    std::optional<Path> kept_in;  ///< The file that those were kept in, if not in sidecars.
    WaterfallId id;
    WaterfallLoader::Loaded waterfall;
  };

  /// Makes the frames come from this back end, and returns its budget.
  PreviewBudget draw_with(std::shared_ptr<Backend> backend);
  void move_to(std::shared_ptr<Backend> backend);
  std::vector<Path> read_paths() const;
  void take_opened(Opened& opened);
  void apply_pipeline(const Pipeline& pipeline);
  void return_to(const Pipeline& pipeline);
  void reopen_without(const std::string& antennas);
  UndoStack::Present undoable_state() const;
  void take_step(const UndoStack::Step& step, void (EditBook::*of_stroke)());
  void change_edits(const std::function<void(EditBook&)>& change);

  BackendMaker maker_;
  std::int64_t memory_;
  Memory memory_at_start_;  ///< What was left before the preview took any.
  /// Earlier ones stay, since frames refer to them.
  std::vector<std::shared_ptr<Backend>> backends_;
  bool awaits_gpu_ = false;
  std::shared_ptr<Observation> observation_;
  std::vector<double> lengths_;
  std::optional<PredictionFiles> predictions_;
  std::optional<Path> transmitter_table_;
  EditBook edits_;
  UndoStack undo_;
  std::vector<std::string> warnings_;
  FrameRequest request_;

  // The threads come last, so that they stop before what they use is destroyed.
  FrameSource frames_;
  Advisor advisor_;
  SurveySource surveys_{maker_};
  WaterfallLoader source_;
  Worker gpu_starter_{Worker::WhenReplaced::completed};
  Worker sorter_{Worker::WhenReplaced::completed};
  Worker opener_{Worker::WhenReplaced::dropped};
  Worker dataset_opener_{Worker::WhenReplaced::dropped};
  Worker edit_watcher_{Worker::WhenReplaced::dropped};
};

}  // namespace rfiscope::gui
