#include "storage/raw_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace rfiscope {

RawFile::RawFile(const Path& path)
    : RawFile(path.string(), open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw Error("Cannot open {}: {}.", name_, last_failure());
  size_ = lseek(descriptor_, 0, SEEK_END);
}

RawFile::~RawFile() {
  close(descriptor_);
}

void RawFile::fetch(std::int64_t offset, std::int64_t bytes, void* target) const {
  for (std::int64_t done = 0; done < bytes;) {
    const ssize_t got =
        pread(descriptor_, static_cast<std::byte*>(target) + done, bytes - done, offset + done);
    if (got == 0) throw truncated();
    if (got < 0) throw Error("Cannot read {}: {}.", name_, last_failure());
    done += got;
  }
}

void RawFile::prefetch(std::int64_t offset, std::int64_t bytes) const {
  posix_fadvise(descriptor_, offset, bytes, POSIX_FADV_WILLNEED);
}

}  // namespace rfiscope
