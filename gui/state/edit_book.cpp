#include "gui/state/edit_book.h"

#include "config/edits_file.h"

namespace rfiscope::gui {

EditBook::EditBook(Path path, std::shared_ptr<const Observation> observation,
                   std::vector<std::string>& warnings)
    : path_(std::move(path)), observation_(std::move(observation)) {
  load(warnings);
}

void EditBook::load(std::vector<std::string>& warnings) {
  stamp_.emplace(path_);
  fault_.clear();
  std::error_code missing;
  if (!std::filesystem::exists(path_, missing) || observation_->groups().front().cube) return;
  try {
    edits_ = std::make_shared<Edits>(load_edits(path_, *observation_, warnings));
    stroke_sizes_.clear();
  } catch (const std::exception& problem) {
    warnings.push_back(fault_ = problem.what());
  }
}

/// Another window may have painted meanwhile.
bool EditBook::catch_up() {
  if (unsaved_ || !stamp_ || !stamp_->changed()) return false;
  std::vector<std::string> unused;
  load(unused);
  return true;
}

void EditBook::store(Edits edits) {
  edits_ = std::make_shared<Edits>(std::move(edits));
  unsaved_ = true;
  if (!fault_.empty()) throw Error("{}", fault_);
  save_edits(*edits_, path_);
  stamp_.emplace(path_);
  unsaved_ = false;
}

void EditBook::append(const Edits& stroke) {
  catch_up();
  Edits all = *edits_;
  all.insert(all.end(), stroke.begin(), stroke.end());
  stroke_sizes_.push_back(stroke.size());
  store(std::move(all));
}

void EditBook::add(const Edits& stroke) {
  if (observation_->groups().front().cube)
    throw UsageError("A cube cannot be painted; open it without --cube.");
  undone_.clear();
  append(stroke);
}

void EditBook::undo() {
  if (catch_up())
    throw Error("The edits were changed elsewhere, and are now shown; nothing was undone.");
  if (!can_undo()) return;
  const auto size = static_cast<std::ptrdiff_t>(stroke_sizes_.empty() ? 1 : stroke_sizes_.back());
  if (!stroke_sizes_.empty()) stroke_sizes_.pop_back();
  undone_.emplace_back(edits_->end() - size, edits_->end());
  store({edits_->begin(), edits_->end() - size});
}

void EditBook::redo() {
  if (!can_redo()) return;
  const Edits stroke = std::move(undone_.back());
  undone_.pop_back();
  append(stroke);
}

void EditBook::keep_in(Path path) {
  if (!fault_.empty()) require_distinct(path, {&path_, 1});
  path_ = std::move(path);
  fault_.clear();
  store(*edits_);
}

}  // namespace rfiscope::gui
