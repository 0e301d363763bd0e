#pragma once

#include "io/edits.h"

namespace rfiscope::gui {

/// The painted labels of an observation, with undo and redo. Every change is written to their file
/// at once. If that throws an Error the change still holds, and a later one tries again.
class EditBook {
 public:
  EditBook() = default;
  /// Loads the file if it exists. One that cannot be read is never written.
  EditBook(Path path, std::shared_ptr<const Observation> observation,
           std::vector<std::string>& warnings);

  const Path& path() const { return path_; }
  const std::shared_ptr<const Edits>& edits() const { return edits_; }
  bool unsaved() const { return unsaved_; }

  void add(const Edits& stroke);
  void undo();
  void redo();
  bool can_undo() const { return !edits_->empty(); }
  bool can_redo() const { return !undone_.empty(); }
  /// From now on too.
  void keep_in(Path path);

 private:
  void load(std::vector<std::string>& warnings);
  bool catch_up();
  void append(const Edits& stroke);
  void store(Edits edits);

  Path path_;
  std::shared_ptr<const Observation> observation_;
  std::shared_ptr<const Edits> edits_ = std::make_shared<Edits>();
  std::vector<std::size_t> stroke_sizes_;  ///< Of those made in this window.
  std::vector<Edits> undone_;
  std::optional<FileStamp> stamp_;
  std::string fault_;  ///< Why the file could not be read.
  bool unsaved_ = false;
};

}  // namespace rfiscope::gui
