#include "storage/scratch_file.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>

namespace rfiscope {

ScratchFile::ScratchFile() : RawFile({}, -1) {
  const char* chosen = std::getenv("TMPDIR");
  name_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string path = name_ + "/rfiscope-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ >= 0) unlink(path.c_str());
  size_ = INT64_MAX;
}

std::optional<std::int64_t> ScratchFile::reserve(std::int64_t bytes) {
  constexpr double kSpareBytes = 1e9;
  struct statvfs disk{};
  if (fstatvfs(descriptor_, &disk) != 0 ||
      static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize) <
          static_cast<double>(bytes) + kSpareBytes)
    return std::nullopt;
  return end_.fetch_add(bytes);
}

bool ScratchFile::write(std::int64_t offset, std::int64_t bytes, const void* source) const {
  return pwrite(descriptor_, source, bytes, offset) == bytes;
}

}  // namespace rfiscope
