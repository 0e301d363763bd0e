#pragma once

#include <memory>

#include "io/formats.h"
#include "io/selection.h"

namespace rfiscope {

/// Consecutive times of one track of one file.
struct Segment {
  int file = 0;
  int track = 0;
  Span times;
};

/// A baseline's chosen polarisations in one window. No batch splits them.
struct Group {
  struct Pol {
    int index = 0;  ///< In the band.
    std::string name;
  };

  Baseline baseline;
  int index = 0;  ///< Of a plain array's image.
  int spw = 0;
  std::vector<Pol> pols;
  Span channels;
  Axis frequencies_hz;
  Axis times_jd;
  bool complex = true;
  std::vector<Segment> segments;

  Layout layout() const { return {{frequencies_hz.size(), times_jd.size()}, 1, complex}; }
};

struct WaterfallId {
  int group = 0;
  int pol = 0;  ///< Among the group's.

  bool operator==(const WaterfallId&) const = default;
};

/// The selected waterfalls of some files. Any thread may look at it; one at a time may read.
class Observation {
 public:
  explicit Observation(std::vector<std::unique_ptr<Reader>> readers,
                       const Selection& selection = {});
  /// With no paths, the built-in observation.
  static Observation open(const std::vector<Path>& paths, const OpenOptions& options = {},
                          const Selection& selection = {});

  const std::vector<const Catalogue*>& files() const { return files_; }
  /// By file, window and baseline. Never empty.
  const std::vector<Group>& groups() const { return groups_; }
  /// Bounds the shapes of all the files' waterfalls, so that a selection changes no patch's size.
  Shape largest() const { return largest_; }
  /// The first cross-correlation, since autocorrelations have no phase to show.
  WaterfallId first_to_show() const;

  /// Reads all of them in one pass through each file.
  std::vector<Image> read(std::span<const WaterfallId> waterfalls,
                          const Progress& progress = ignore_progress);

 private:
  void add_groups(int file, const Selection& selection);

  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<const Catalogue*> files_;
  std::vector<Group> groups_;
  Shape largest_;
};

/// "24-25", or "image 3" in a plain array.
std::string name_of(const Group& group);

}  // namespace rfiscope
