// Reads a file's bytes at any offset, from any number of threads at once.

#pragma once

#include "core/files.h"
#include "storage/byte_source.h"

namespace rfiscope {

class RawFile : public ByteSource {
 public:
  explicit RawFile(const Path& path);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile() override;

  void prefetch(std::int64_t offset, std::int64_t bytes) const override;

 protected:
  RawFile(std::string name, int descriptor)
      : ByteSource(std::move(name)), descriptor_(descriptor) {}
  void fetch(std::int64_t offset, std::int64_t bytes, void* target) const override;

  int descriptor_;
};

}  // namespace rfiscope
