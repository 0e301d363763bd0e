// Reads one member of a zip archive at any offset.

#pragma once

#include "storage/expanded_chunks.h"

namespace rfiscope {

/// It holds no descriptor. A compressed member can only be expanded from its start, so a large one
/// goes to the scratch file once, for this object and its copies.
class ZipMember {
 public:
  /// Throws an Error if the archive is damaged.
  static std::vector<std::string> list(const Path& archive);

  ZipMember(Path archive, std::string entry)
      : archive_(std::move(archive)), entry_(std::move(entry)) {}

  /// "vis.npy in a.npz".
  std::string name() const;
  /// The result must not outlive `expanded`.
  std::shared_ptr<const ByteSource> open(ExpandedChunks& expanded) const;

 private:
  class Bytes;

  struct Copy {
    std::shared_ptr<ScratchFile> file;
    std::int64_t offset = 0;
  };

  Path archive_;
  std::string entry_;
  std::shared_ptr<Copy> copy_ = std::make_shared<Copy>();
};

}  // namespace rfiscope
