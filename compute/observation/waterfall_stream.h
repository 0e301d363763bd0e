// The one way from files to the engine. Export, flag, fit, the overview, the preview and Python all
// pull their waterfalls from a WaterfallStream, which is why their results agree.

#pragma once

#include "observation/pass_reader.h"
#include "observation/waterfall_batch.h"

namespace rfiscope {

/// Says which waterfalls to stream. It only refers to the observation, the groups and the edits.
struct WaterfallSource {
  Observation& observation;
  const Edits& edits;
  PassSizes sizes;
  /// Some of the observation's groups, or parts or tiles of them.
  std::span<const WaterfallGroup> groups = observation.groups();
  Shape largest = observation.largest();

  /// Returns the source with other groups. It keeps `largest`, so the images keep their shape.
  WaterfallSource narrowed(std::span<const WaterfallGroup> some) const {
    return {observation, edits, sizes, some, largest};
  }
};

struct StreamOptions {
  /// Gives every batch its `label_info`, with the strengths of the RFI if a simulation knows them.
  bool with_label_info = false;
  /// Keeps the data files' flags beside those of label files. It needs `with_label_info`.
  bool keep_own_flags = false;
  /// Yields `spectra` in place of `samples` where the host need not look at them, so that a GPU can
  /// transpose them. See `stream_to` in engine/run_stream.h.
  bool keep_spectra = false;
  HostAllocator allocate_passes = allocate_host;
};

/// Yields the source's waterfalls in order, with the edits applied.
class WaterfallStream {
 public:
  WaterfallStream(const WaterfallSource& source, Progress progress, StreamOptions options = {});

  /// Returns nothing after the last batch.
  std::optional<WaterfallBatch> next();
  /// Returns a callback that reports the caller's progress on the current batch.
  Progress progress() const {
    return [this](double share) { reader_.report(share); };
  }

 private:
  WaterfallSource source_;
  StreamOptions options_;
  ReusedSamples memory_;
  PassReader reader_;
};

/// Returns the batch that a stream would make of these groups, without reading any samples.
WaterfallBatch describe_waterfalls(const Observation& observation,
                                   std::span<const WaterfallGroup> groups);

/// Reads one group, or a part of one. With `pol`, only that polarisation is read.
WaterfallBatch read_group(Observation& observation, WaterfallGroup group, std::optional<int> pol,
                          const Edits& edits = {}, const Progress& progress = ignore_progress,
                          StreamOptions options = {}, PassSizes sizes = {});

}  // namespace rfiscope
