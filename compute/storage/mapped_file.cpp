#include "storage/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/error.h"

namespace rfiscope {

MappedFile::MappedFile(const PendingFile& file, std::int64_t bytes)
    : name_(file.target()), bytes_(bytes) {
  const int descriptor = open(file.temporary().c_str(), O_RDWR | O_CLOEXEC);
  // Reserve the space first: writing to a mapping on a full disk would crash.
  if (descriptor >= 0) errno = posix_fallocate(descriptor, 0, bytes);
  void* memory = errno == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
  const std::string cause = last_failure();
  close(descriptor);
  if (memory == MAP_FAILED) throw Error("Cannot write {}: {}.", file.target().string(), cause);
  data_ = static_cast<std::uint8_t*>(memory);
}

void MappedFile::touched(std::int64_t bytes) const {
  constexpr std::int64_t kMostHeld = 16 << 20;
  touched_ += bytes;
  if (touched_ < kMostHeld) return;
  touched_ = 0;
  madvise(data_, bytes_, MADV_DONTNEED);
}

void MappedFile::sync() const {
  if (msync(data_, bytes_, MS_SYNC) != 0) throw write_failure(name_);
}

MappedFile::~MappedFile() {
  munmap(data_, bytes_);
}

}  // namespace rfiscope
