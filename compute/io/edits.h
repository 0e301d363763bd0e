#pragma once

#include "core/notes.h"
#include "io/observation.h"

namespace rfiscope {

/// Samples of a waterfall, as it is selected and joined.
struct Rectangle {
  Span channels;
  std::optional<Span> times;  ///< None for all, even those of other files.
};

/// Labels or unlabels some samples, whatever a flagger finds. It holds under any selection or join.
struct Edit {
  enum class Reach : std::uint8_t { waterfall, pols, baselines };

  struct Box {
    Span channels;               ///< Of the window.
    std::optional<Range> times;  ///< First and last, as Julian dates or as `file`'s indices.

    bool operator==(const Box&) const = default;
  };

  bool label = true;
  std::optional<Baseline> baseline;  ///< None, here and in the next two, for all.
  std::optional<int> index;
  std::optional<std::string> pol;
  int spw = 0;
  std::string file;  ///< Given if times are indices, as they are in data without baselines.
  std::vector<Box> boxes;

  bool reaches(Baseline its_baseline, int its_index, int its_spw, const std::string& its_pol) const;
  bool operator==(const Edit&) const = default;
};

/// Later ones win.
using Edits = std::vector<Edit>;

/// One edit, or one for each file where times are indices.
Edits edits_for(const Observation& observation, const Group& group, int pol,
                std::span<const Rectangle> rectangles, bool label, Edit::Reach reach);

/// Parts the marks of a waterfall as it was read into plain marks and notes.
void take_notes(std::span<Mark> marks, Note* notes);

/// `files` are the observation's base names.
void paint(const Edits& edits, std::span<const std::string> files, const Group& group, int pol,
           Mark* marks, Note* notes);

std::vector<std::string> base_names(const Observation& observation);

}  // namespace rfiscope
