// The long jobs that the user starts: exporting, fitting, and saving flags and figures.

#pragma once

#include <QImage>

#include "gui/state/workspace.h"
#include "workflows/export.h"
#include "workflows/fit.h"
#include "workflows/flagging.h"

namespace rfiscope::gui {

/// Returns ".h5" for a UVFlag file, or ".npy" for plain arrays, which that format cannot describe.
inline std::string flags_ending(const Observation& observation) {
  return observation.files().front()->times_jd.known() ? ".h5" : ".npy";
}

/// Each job has its own copy of the state, open files, back end and memory, so tuning can go on.
class BackgroundJobs : public QObject {
  Q_OBJECT

 public:
  enum class FitTo : bool { waterfall, observation };

  /// The workspace must outlive the jobs, and have an observation when one is started.
  explicit BackgroundJobs(Workspace& workspace);

  /// With `flags`, it then saves the whole selection's flags there.
  void start_export(const Selection& selection, const Pipeline& pipeline, ExportOptions options,
                    const std::optional<Path>& flags = {});
  /// Saves the whole selection's flags. With no `output`, writes in place and reopens the files.
  void start_saving_flags(const std::optional<Path>& output);
  void start_fit(FitTo scope, FitRanges ranges);
  /// `write` must commit the file. `noun` names the file in the message to the user.
  void start_saving(const Path& output, const char* noun, std::function<void(PendingFile&)> write);
  void start_copying(std::function<QImage()> paint);
  /// Adds the open files to the recent ones, which waits for the disk.
  void start_noting_files();

  Worker& exporter() { return exporter_; }
  Worker& fitter() { return fitter_; }
  /// For the export dialog, which could not close at once if it had to wait for a thread of its
  /// own.
  Worker& forecaster() { return forecaster_; }
  bool busy() const { return exporter_.busy() || fitter_.busy() || saver_.busy(); }

 signals:
  void done(const QString& summary, const std::vector<std::string>& warnings = {});
  /// Follows an export's `done`.
  void exported(const Path& dataset);
  void failed(const QString& sentence);

 private:
  FlagOptions flag_options(const std::optional<Path>& output) const;

  Workspace& workspace_;
  Worker exporter_;
  Worker fitter_{Worker::WhenReplaced::dropped};
  Worker forecaster_{Worker::WhenReplaced::dropped};
  Worker saver_{Worker::WhenReplaced::completed};
};

}  // namespace rfiscope::gui
