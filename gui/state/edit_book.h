// The painted labels of the observation that the window has open, and the files that keep them.

#pragma once

#include <future>

#include "observation/edits.h"

namespace rfiscope::gui {

/// The edits, with undo and redo. They are kept in one chosen file, or else in a sidecar beside
/// each data file. Every change starts to be written at once, on another thread. If that fails,
/// the change stays and the next retries.
class EditBook {
 public:
  /// The files that were written, by index. Writing stops at the first `failure`.
  struct Written {
    std::map<std::size_t, FileStamp> stamps;
    std::string failure;
  };

  EditBook() = default;
  /// Loads the files that exist. One that cannot be read is never written.
  EditBook(const std::optional<Path>& chosen, std::shared_ptr<const Observation> observation,
           std::vector<std::string>& warnings);

  /// Returns nothing if the edits are in sidecars.
  const std::optional<Path>& chosen_file() const { return chosen_; }
  /// Every file that may be written.
  std::vector<Path> paths() const;
  const std::shared_ptr<const Edits>& edits() const { return edits_; }
  bool write_failed() const;
  /// Not valid unless files are being written.
  const std::shared_future<Written>& writing() const { return writing_; }
  /// Waits for the files to be written, and throws an Error if one could not be.
  void finish_writing();
  /// Reloads the files that changed on disk, as by another window. Returns whether any did.
  bool reload_changed();
  /// Whether one of the files was left unread.
  bool has_fault() const;

  /// `series` is the index, in Observation::series(), of the files that were painted on.
  void add(const Edits& stroke, int series);
  void undo();
  void redo();
  bool can_undo() const;
  bool can_redo() const { return !undone_.empty(); }

  /// Saves all the edits to `path`, and sends later changes there too.
  void keep_in(const Path& path);

 private:
  struct File {
    explicit File(const Path& path) : stamp(path) {}

    FileStamp stamp;
    Edits edits;
    std::string fault;  ///< Why it could not be read, or may not be written.
    bool unsaved = false;
  };

  /// What a stroke added to each of `files_`.
  using Stroke = std::map<std::size_t, Edits>;

  void load(File& file, std::vector<std::string>& warnings);
  /// Waits for the files to be written, and returns the failure, if any.
  std::string await_writing();
  void combine();
  void save();
  void append(const Stroke& stroke);
  Stroke newest_stored_edit() const;

  std::optional<Path> chosen_;
  std::shared_ptr<const Observation> observation_;
  std::vector<File> files_;
  Edits in_neighbours_;
  std::shared_ptr<const Edits> edits_ = std::make_shared<Edits>();
  std::vector<Stroke> done_;  ///< The strokes made in this window.
  std::vector<Stroke> undone_;
  std::shared_future<Written> writing_;  ///< Its destructor waits, so no stroke is left unwritten.
};

}  // namespace rfiscope::gui
