// The `--labels` files (UVFlag or .npy), whose flags replace an observation's own.

#pragma once

#include <deque>

#include "formats/formats.h"
#include "observation/label_matching.h"

namespace rfiscope {

class LabelFiles {
 public:
  /// Plain arrays are read with the data's axes. The nth labels the nth data file, by index.
  LabelFiles(const std::vector<Path>& paths, const FormatOptions& of_data,
             std::vector<const Catalogue*> data);

  bool plain() const { return !readers_.front()->catalogue().times_jd.known(); }

  const std::vector<std::unique_ptr<Reader>>& files() const { return readers_; }

  /// Throws an Error that says what is missing, unless the files label all of the region.
  void require_cover(const Reader& data, const ReadRegion& region);
  /// Replaces the labels of regions read from `data`. `with_label_info`: see Observation.
  void relabel(const Reader& data, std::span<const ReadRegion> regions, bool with_label_info,
               const Progress& progress);

 private:
  /// A buffer for labels whose channels must be reordered before they are copied to `region`.
  struct ReorderedLabels {
    ReadRegion region;
    const ChannelMatch* match;
    std::vector<MaskBits> masks;
  };

  struct Reads {
    /// Keyed by the file and a turn. Where a sample takes the flags of several tracks, such as its
    /// two antennas', each has a turn of its own, since the regions of one read must not overlap.
    std::map<std::pair<std::size_t, int>, std::vector<ReadRegion>> by_turn;
    std::deque<ReorderedLabels> reordered;
  };

  const std::vector<ChannelMatch>& matches_for(std::size_t file, const Band& band, Span channels);
  std::string add_reads(std::size_t file, const Reader& data, const ReadRegion& region,
                        std::vector<bool>& covered, Reads& reads);
  void translate(const Reader& data, const ReadRegion& region, Reads& reads);

  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<const Catalogue*> data_;
  std::set<std::string> pols_;
  /// Keyed by the label file, the data's band, the first channel and the number of channels.
  std::map<std::tuple<std::size_t, const Band*, int, int>, std::vector<ChannelMatch>> matches_;
};

}  // namespace rfiscope
