// An observation: the opened files, joined in time, and the waterfalls selected from them.

#pragma once

#include <memory>

#include "catalogue/antenna_names.h"
#include "observation/label_files.h"
#include "observation/memory_budget.h"
#include "observation/selection/groups.h"

namespace rfiscope {

/// What to open. Without files, the built-in simulated observation is used.
struct Input {
  std::vector<Path> files;
  FormatOptions format;
  Selection selection;
  std::vector<Path> labels;              ///< Files whose flags replace those of `files`.
  bool separate = false;                 ///< Keeps files apart that could be joined.
  std::int64_t memory = kDefaultMemory;  ///< The limit in bytes for the files' index.
  bool no_edits = false;                 ///< Ignores the painted labels in the files' sidecars.
  /// Set by commands that read no samples. A half-written file is then a warning, not an error.
  bool index_only = false;

  /// Returns the data and label files, which no output may overwrite.
  std::vector<Path> paths() const;
  /// Throws a UsageError for mistakes that show without opening the files.
  void validate_options() const;
};

struct WaterfallId {
  int group = 0;
  int pol = 0;  ///< An index into the group's `pols`.

  auto operator<=>(const WaterfallId&) const = default;
};

/// One polarisation of a group or of a part of one, to be read a spectrum at a time.
struct ReadRequest {
  const WaterfallGroup* group;
  int pol;
  Destination target;
};

/// The two ways in which an edit may name one of the observation's files.
struct FileName {
  std::string base;
  std::string full;

  bool operator==(const FileName&) const = default;
};

/// Any thread may query an Observation, but only one at a time may read samples.
class Observation {
 public:
  explicit Observation(const Input& input, const Progress& progress = ignore_progress);
  explicit Observation(std::unique_ptr<Reader> reader);

  const Input& input() const { return input_; }
  const std::vector<const Catalogue*>& files() const { return files_; }
  const std::shared_ptr<const std::vector<FileName>>& file_names() const { return file_names_; }
  const std::vector<Series>& series() const { return series_; }
  /// Sorted by series, window and baseline. Never empty.
  const std::vector<WaterfallGroup>& groups() const { return selected_.groups; }
  Shape largest() const { return selected_.largest; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The first cross-correlation, since autocorrelations have no phase to show.
  WaterfallId first_to_show() const;
  /// "a.uvh5", or "a.uvh5 and 29 more".
  std::string name_of_files(const WaterfallGroup& group) const;

  /// The names of the antennas that the group's numbers refer to.
  const AntennaNames& antenna_names(const WaterfallGroup& group) const;
  /// "24-25 (HH24–HH25)". A file's only waterfall goes by what was observed.
  std::string title_of(const WaterfallGroup& group) const;
  /// Returns the key for a waterfall's random draws. It survives moving the file.
  WaterfallIdentity identity_of(const WaterfallGroup& group, int pol) const;

  /// Whether any file gives its samples weights.
  bool has_weights() const;

  /// Returns a length in metres for each group, or NaN if the file lacks the antenna positions.
  std::vector<double> baseline_lengths();

  /// Returns every file that samples or labels are read from: the inputs and their parts.
  std::vector<Path> stored_files() const;
  /// Throws an Error if any stored file has changed since it was opened.
  void require_unchanged() const;
  /// Throws an Error if this file has changed since it was opened.
  Reader& reader(int file);

  /// Reads all the requests in one pass through each file. `with_label_info` adds bits to the masks
  /// for `split_label_info` to extract: a simulation's RFI strengths, and `kOwnFlag`.
  void read(std::span<const ReadRequest> requests, const Progress& progress,
            bool with_label_info = false);

 private:
  /// Detects a change to an input or one of its parts, which would make the index stale.
  struct InputStamp {
    Path input;
    std::vector<FileStamp> files;

    void require_unchanged() const;
  };

  std::unique_ptr<Reader> open(const Path& path);
  void rest_if_many(Reader& reader) const;
  void select();
  void open_labels();

  Input input_;
  std::shared_ptr<ExpandedChunks> expanded_ = std::make_shared<ExpandedChunks>();
  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<InputStamp> stamps_;  ///< The data files first, then the label files.
  std::vector<const Catalogue*> files_;
  std::shared_ptr<const std::vector<FileName>> file_names_;
  std::vector<Series> series_;
  SelectedGroups selected_;
  std::optional<LabelFiles> labels_;
  std::vector<std::string> warnings_;
};

}  // namespace rfiscope
