#include "gui/state/edit_book.h"

#include <algorithm>

#include "flags/edits_file.h"
#include "flags/sidecars.h"

namespace rfiscope::gui {

EditBook::EditBook(const std::optional<Path>& chosen,
                   std::shared_ptr<const Observation> observation,
                   std::vector<std::string>& warnings)
    : chosen_(chosen), observation_(std::move(observation)) {
  const Input& input = observation_->input();
  if (chosen_ && is_sidecar_of(input, *chosen_)) chosen_.reset();
  for (const Path& path : chosen_ ? std::vector{*chosen_} : sidecars_of(input))
    files_.emplace_back(path);
  if (!chosen_ && input.no_edits) {
    for (File& file : files_)
      file.fault = "With --no-edits, the edits beside the files are left alone.";
    return;
  }
  for (File& file : files_) load(file, warnings);
  if (!chosen_ && !input.format.cube) in_neighbours_ = edits_in_neighbours(*observation_).edits;
  combine();
}

std::vector<Path> EditBook::paths() const {
  std::vector<Path> all(files_.size());
  std::ranges::transform(files_, all.begin(), [](const File& file) { return file.stamp.path(); });
  return all;
}

bool EditBook::write_failed() const {
  return !writing_.valid() && std::ranges::any_of(files_, &File::unsaved);
}

bool EditBook::has_fault() const {
  return std::ranges::any_of(files_, [](const File& file) { return !file.fault.empty(); });
}

bool EditBook::can_undo() const {
  return std::ranges::any_of(files_, [](const File& file) { return !file.edits.empty(); });
}

void EditBook::load(File& file, std::vector<std::string>& warnings) {
  const Path path = file.stamp.path();
  file.stamp = FileStamp(path);
  file.fault.clear();
  std::error_code missing;
  if (!std::filesystem::exists(path, missing) || observation_->groups().front().cube) return;
  try {
    file.edits = load_edits(path, *observation_, warnings);
    done_.clear();
  } catch (const std::exception& problem) {
    warnings.push_back(file.fault = problem.what());
  }
}

bool EditBook::reload_changed() {
  await_writing();
  if (!chosen_ && observation_->input().no_edits) return false;
  bool changed = false;
  std::vector<std::string> unused;
  for (File& file : files_) {
    if (file.unsaved || !file.stamp.changed()) continue;
    if (!std::filesystem::exists(file.stamp.path())) file.edits.clear();
    load(file, unused);
    changed = true;
  }
  if (changed) combine();
  return changed;
}

void EditBook::combine() {
  std::vector<Edits> stored(files_.size());
  std::ranges::transform(files_, stored.begin(), &File::edits);
  Edits all = in_neighbours_;
  std::ranges::move(chosen_ ? stored.front() : edits_of_sidecars(*observation_, stored),
                    std::back_inserter(all));
  edits_ = std::make_shared<Edits>(std::move(all));
}

void EditBook::save() {
  combine();
  std::map<std::size_t, File> changed;
  for (std::size_t index = 0; index < files_.size(); ++index) {
    if (files_[index].unsaved) changed.emplace(index, files_[index]);
  }
  writing_ = std::async(std::launch::async, [changed = std::move(changed)] {
    Written written;
    try {
      for (const auto& [index, file] : changed) {
        if (!file.fault.empty()) throw Error("{}", file.fault);
        save_edits(file.edits, file.stamp.path());
        written.stamps.emplace(index, file.stamp.path());
      }
    } catch (const std::exception& problem) {
      written.failure = problem.what();
    }
    return written;
  });
}

std::string EditBook::await_writing() {
  if (!writing_.valid()) return {};
  const Written written = std::exchange(writing_, {}).get();
  for (const auto& [index, stamp] : written.stamps) {
    files_[index].stamp = stamp;
    files_[index].unsaved = false;
  }
  return written.failure;
}

void EditBook::finish_writing() {
  if (const std::string failure = await_writing(); !failure.empty()) throw Error("{}", failure);
}

void EditBook::append(const Stroke& stroke) {
  reload_changed();
  for (const auto& [index, edits] : stroke) {
    files_[index].edits.insert(files_[index].edits.end(), edits.begin(), edits.end());
    files_[index].unsaved = true;
  }
  done_.push_back(stroke);
  save();
}

void EditBook::add(const Edits& stroke, int series) {
  if (observation_->groups().front().cube)
    throw UsageError("A cube cannot be painted; open it without --cube.");
  undone_.clear();
  if (chosen_) {
    append({{0, stroke}});
    return;
  }
  Stroke by_file;
  for (const int index : observation_->series()[series]) {
    const Catalogue& file = *observation_->files()[index];
    for (const Edit& edit : stroke) {
      Edit part = part_within(edit, file);
      part.only_in = base_name(file.name);
      if (!part.boxes.empty()) by_file[index].push_back(std::move(part));
    }
  }
  append(by_file);
}

/// Returns the last edit of the most recently written file. Files do not record which edits were
/// one stroke, so those painted before this window opened are undone one at a time.
auto EditBook::newest_stored_edit() const -> Stroke {
  const auto newest = std::ranges::max_element(files_, {}, [](const File& file) {
    std::error_code missing;
    return std::pair(!file.edits.empty(),
                     std::filesystem::last_write_time(file.stamp.path(), missing));
  });
  return {{static_cast<std::size_t>(newest - files_.begin()), {newest->edits.back()}}};
}

void EditBook::undo() {
  if (reload_changed())
    throw Error("The edits were changed elsewhere, and are now shown; nothing was undone.");
  if (!can_undo()) return;
  undone_.push_back(done_.empty() ? newest_stored_edit() : done_.back());
  if (!done_.empty()) done_.pop_back();
  for (const auto& [index, edits] : undone_.back()) {
    files_[index].edits.resize(files_[index].edits.size() - edits.size());
    files_[index].unsaved = true;
  }
  save();
}

void EditBook::redo() {
  if (!can_redo()) return;
  const Stroke stroke = std::move(undone_.back());
  undone_.pop_back();
  append(stroke);
}

void EditBook::keep_in(const Path& path) {
  await_writing();
  for (const File& file : files_) {
    if (!file.fault.empty()) require_distinct(path, {&file.stamp.path(), 1});
  }
  if (!chosen_ && is_sidecar_of(observation_->input(), path)) {
    save();
    return;
  }
  if (is_sidecar_of(observation_->input(), path) && observation_->files().size() > 1)
    throw Error("{} is for the edits of one file; choose another name.", path.string());

  File single(path);
  single.edits = *edits_;
  single.unsaved = true;
  // Edits for one file need not name it, and can then be used with others.
  if (observation_->files().size() == 1 && !chosen_) {
    for (Edit& edit : single.edits) edit.only_in.clear();
  }
  // The undo steps refer to places in the separate sidecars, which the single file does not keep.
  if (files_.size() > 1) {
    done_.clear();
    undone_.clear();
  }
  files_ = {std::move(single)};
  in_neighbours_.clear();
  chosen_ = path;
  save();
}

}  // namespace rfiscope::gui
