// Waterfalls as they come out of a WaterfallStream, with all that is known about them.

#pragma once

#include "observation/edits.h"

namespace rfiscope {

/// The waterfalls of consecutive groups that share a layout, one polarisation after another. It
/// does not refer to the observation, so it may be kept after the files are closed.
struct WaterfallBatch {
  std::vector<WaterfallGroup> groups;
  int first_group = 0;  ///< An index into the streamed groups.
  Shape largest;        ///< Bounds the shapes of all the waterfalls that go into the same result.
  WaterfallInfo info;
  std::vector<WaterfallIdentity> identities;           ///< One for each waterfall.
  std::shared_ptr<const std::vector<FileName>> files;  ///< All the observation's files, for edits.

  Batch samples;  ///< Host memory, ordered (channel, time).
  /// If set, `samples` has no buffers, and these are the waterfalls as (time, channel).
  std::optional<Batch> spectra;
  Buffer<LabelInfo> label_info;  ///< One for each sample; null unless scores or edits need it.
  Buffer<float> weights;         ///< As (time, channel); null unless they were asked for and vary.

  WaterfallId id(int waterfall) const {
    return {first_group + waterfall / info.pols, waterfall % info.pols};
  }
  const WaterfallGroup& group(int waterfall) const { return groups[waterfall / info.pols]; }

  /// Returns a batch of one waterfall, which shares this batch's samples.
  WaterfallBatch only(int waterfall) const;
  /// Fills `label_info`, which must be null, from the masks. See `split_label_info`.
  void make_label_info(bool keep_own_flags = false);
  void paint(const Edits& edits);
};

}  // namespace rfiscope
