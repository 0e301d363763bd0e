// The images of one split, made again and again with new random draws, for training without an
// export. The caller asks for them in blocks of neighbouring waterfalls, in any order.

#pragma once

#include "engine/tiles.h"
#include "workflows/export_plan.h"

namespace rfiscope {

class PatchSource {
 public:
  /// Plans, and reads nothing. An empty `split` stands for all the data. The observation and the
  /// edits must outlive the source.
  PatchSource(Observation& observation, const Edits& edits, const Pipeline& pipeline,
              const Splitting& splitting, const std::string& split);

  const Layout& layout() const { return plan_.header.parts[part_].layout; }
  bool is_for_training() const { return part_ == plan_.training_part; }
  std::vector<std::string> warnings() const;

  /// Runs the first passes, and makes blocks small enough for so many readers to share. The back
  /// end must live until the source is destroyed or prepared again.
  void prepare(Backend& backend, int readers);
  /// Returns the most images that each block gives.
  std::vector<std::int64_t> most_images() const;
  /// The memory that the caller may spend on shuffling.
  std::int64_t shuffle_bytes() const { return observation_.input().memory / 8; }

  /// Hands on a block's images. The `key` 0 gives an export's draws.
  void run(int block, std::uint64_t key, const BatchVisitor& visitor);

 private:
  struct Block {
    Span units;
    std::int64_t most_images = 0;
    /// Its waterfalls after the first `fixed_stages_`, if there was room to keep them.
    std::vector<PipelineBatch> kept;
  };

  Observation& observation_;
  const Edits& edits_;
  ExportPlan plan_;
  int part_ = 0;

  Backend* backend_ = nullptr;
  PassSizes sizes_;
  std::optional<Tiling> tiling_;
  std::vector<Block> blocks_;
  int fixed_stages_ = 0;  ///< So many stages give the same whole waterfalls in every epoch.
  std::int64_t room_bytes_ = 0;
};

}  // namespace rfiscope
