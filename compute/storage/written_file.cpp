#include "storage/written_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/error.h"

namespace rfiscope {

WrittenFile::WrittenFile(const Path& path, std::string name)
    : name_(std::move(name)),
      descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

WrittenFile::~WrittenFile() noexcept(false) {
  const bool closed = close(descriptor_) == 0;
  if (std::uncaught_exceptions() == exceptions_at_start_) check(closed);
}

void WrittenFile::check(bool succeeded) const {
  if (!succeeded) throw write_failure(name_);
}

std::int64_t WrittenFile::size() const {
  return lseek(descriptor_, 0, SEEK_END);
}

void WrittenFile::reserve(std::int64_t bytes) const {
  if (bytes == 0 || fallocate(descriptor_, 0, 0, bytes) == 0) return;
  check(errno == EOPNOTSUPP && (size() >= bytes || ftruncate(descriptor_, bytes) == 0));
}

void WrittenFile::write(std::int64_t offset, const void* bytes, std::int64_t count) const {
  for (std::int64_t done = 0; done < count;) {
    const ssize_t taken = pwrite(descriptor_, static_cast<const std::byte*>(bytes) + done,
                                 count - done, offset + done);
    check(taken > 0 || errno == EINTR);
    done += std::max<ssize_t>(taken, 0);
  }
}

void WrittenFile::write_through(std::int64_t offset, const void* bytes, std::int64_t count) const {
  constexpr std::int64_t kWorthWaitingFor = 1 << 20;
  std::int64_t done = 0;
  if (count >= kWorthWaitingFor &&
      (offset | count | reinterpret_cast<std::intptr_t>(bytes)) % kPageBytes == 0 &&
      fcntl(descriptor_, F_SETFL, O_DIRECT) == 0) {
    // If this fails, the usual write goes on or reports why it cannot.
    done = std::max<ssize_t>(pwrite(descriptor_, bytes, count, offset), 0);
    check(fcntl(descriptor_, F_SETFL, 0) == 0);
  }
  write(offset + done, static_cast<const std::byte*>(bytes) + done, count - done);
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

}  // namespace rfiscope
