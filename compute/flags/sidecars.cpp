#include "flags/sidecars.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "flags/edits_file.h"

namespace rfiscope {
namespace {

namespace fs = std::filesystem;

/// Each array of a plain HDF5 or .npz file has a sidecar of its own.
std::string ending_for(const FormatOptions& format) {
  std::string dataset = format.dataset;
  std::ranges::replace(dataset, '/', '.');
  if (!dataset.empty() && dataset.front() != '.') dataset.insert(dataset.begin(), '.');
  return dataset + ".edits.yaml";
}

/// A symbolic link uses its target's sidecar, unless it has its own or that cannot be created.
Path sidecar_of(const Path& file, const std::string& ending) {
  Path own = full_path(file).concat(ending);
  std::error_code missing;
  if (!fs::is_symlink(full_path(file), missing) || fs::exists(own, missing)) return own;
  Path shared = fs::canonical(file, missing).concat(ending);
  const bool usable =
      !missing && (fs::exists(shared, missing) || access(shared.parent_path().c_str(), W_OK) == 0);
  return usable ? shared : own;
}

void add_confined(Edit edit, const Catalogue& file, Edits& edits) {
  edit.only_in = full_path(file.name);
  if (!edit.boxes.empty()) edits.push_back(std::move(edit));
}

/// Drops the boxes without times, since they do not say which files they were painted on.
Edit with_timed_boxes(Edit edit) {
  std::erase_if(edit.boxes, [](const Edit::Box& box) { return !box.times; });
  return edit;
}

/// Returns the edits in the sidecar of an unopened file that apply to the observation.
Edits neighbour_edits(const Path& neighbour, const Path& sidecar, const Observation& observation) {
  Edits edits;
  std::unique_ptr<Reader> reader;
  for (const Edit& edit : read_edits(sidecar)) {
    if (!edit.only_in.empty()) continue;
    for (const Catalogue* file : observation.files()) {
      const Edit part = part_within(with_timed_boxes(edit), *file);
      if (part.boxes.empty()) continue;
      // Another band of the same night has the same times, so the files must also be joinable.
      if (edit.file.empty() && !reader) reader = open_reader(neighbour, observation.input().format);
      if (!edit.file.empty() || can_join(reader->catalogue(), *file))
        add_confined(part, *file, edits);
    }
  }
  return edits;
}

}  // namespace

std::vector<Path> sidecars_of(const Input& input) {
  std::vector<Path> paths;
  paths.reserve(input.files.size());
  for (const Path& file : input.files) paths.push_back(sidecar_of(file, ending_for(input.format)));
  return paths;
}

bool is_sidecar_of(const Input& input, const Path& path) {
  return std::ranges::any_of(sidecars_of(input), [&](const Path& sidecar) {
    std::error_code missing;
    return sidecar == full_path(path) || fs::equivalent(sidecar, path, missing);
  });
}

FoundEdits edits_in_neighbours(const Observation& observation) {
  const std::string ending = ending_for(observation.input().format);
  const std::vector<Path> sidecars = sidecars_of(observation.input());
  const std::set<Path> own(sidecars.begin(), sidecars.end());
  std::set<Path> directories;
  for (const Path& sidecar : own) directories.insert(sidecar.parent_path());
  std::set<Path> others;
  for (const Path& directory : directories) {
    std::error_code unlisted;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, unlisted)) {
      if (entry.path().string().ends_with(ending) && !own.contains(entry.path()))
        others.insert(entry.path());
    }
  }

  FoundEdits found;
  for (const Path& sidecar : others) {
    const std::string name = sidecar.string();
    try {
      const Edits edits =
          neighbour_edits(name.substr(0, name.size() - ending.size()), sidecar, observation);
      found.edits.insert(found.edits.end(), edits.begin(), edits.end());
      if (!edits.empty()) found.files.push_back(sidecar);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported when its file is opened.
    }
  }
  return found;
}

Edits edits_of_sidecars(const Observation& observation, std::span<const Edits> stored) {
  const std::vector<const Catalogue*>& files = observation.files();
  std::vector<int> by_name(stored.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](int file) { return observation.input().files[file]; });
  Edits edits;
  for (const int owner : by_name) {
    for (const Edit& edit : stored[owner]) {
      if (!edit.only_in.empty()) {
        add_confined(edit, *files[owner], edits);
        continue;
      }
      const bool is_foreign = part_within(edit, *files[owner]).boxes.empty();
      for (bool after_owner = false; const int file : by_name) {
        after_owner = after_owner || file == owner;
        if (file == owner || is_foreign || can_join(*files[owner], *files[file]))
          add_confined(part_within(after_owner ? edit : with_timed_boxes(edit), *files[file]),
                       *files[file], edits);
      }
    }
  }
  return edits;
}

FoundEdits find_edits(const Observation& observation, const std::optional<Path>& named,
                      std::vector<std::string>& warnings) {
  const Input& input = observation.input();
  if (named && (input.format.cube || !is_sidecar_of(input, *named)))
    return {load_edits(*named, observation, warnings), {*named}};
  if (named) require_readable(*named);
  if (input.no_edits || input.format.cube) return {};

  FoundEdits found = edits_in_neighbours(observation);
  std::vector<Edits> stored;
  for (const Path& sidecar : sidecars_of(input)) {
    std::error_code missing;
    stored.push_back(fs::exists(sidecar, missing) ? load_edits(sidecar, observation, warnings)
                                                  : Edits());
    if (!stored.back().empty()) found.files.push_back(sidecar);
  }
  std::ranges::move(edits_of_sidecars(observation, stored), std::back_inserter(found.edits));
  return found;
}

std::string describe_use(const FoundEdits& found) {
  std::vector<std::string> names(found.files.size());
  std::ranges::transform(found.files, names.begin(), base_name);
  return fmt::format("Using the painted labels in {}", list_of(names, "and"));
}

}  // namespace rfiscope
