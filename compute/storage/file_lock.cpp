#include "storage/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <thread>
#include <utility>

namespace rfiscope {
namespace {

constexpr int kMostDescriptors = 64;
std::atomic<int> live_locks = 0;

struct flock first_byte(int type) {
  return {.l_type = static_cast<short>(type), .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
}

}  // namespace

FileLock::FileLock(const Path& path, Protocol protocol, std::string name)
    : path_(path), protocol_(protocol), name_(std::move(name)) {
  open_file();
  struct stat opened{};
  fstat(descriptor_, &opened);
  inode_ = opened.st_ino;
  ++live_locks;
}

FileLock::~FileLock() {
  mapping_ != nullptr ? munmap(mapping_, 1) : close(descriptor_);
  --live_locks;
}

void FileLock::open_file() {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw write_failure(name_);
  if (mapping_ != nullptr) munmap(std::exchange(mapping_, nullptr), 1);
}

/// A mapping keeps the open file and its lock alive, and does not count as a descriptor.
void FileLock::trade_descriptor_for_mapping() {
  void* mapping = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, descriptor_, 0);
  if (mapping == MAP_FAILED) return;
  mapping_ = mapping;
  close(descriptor_);
}

bool FileLock::request(Hold hold) {
  if (mapping_ != nullptr && hold == held_) return true;
  if (mapping_ != nullptr) open_file();
  const auto index = static_cast<int>(hold);
  // Unlike casacore's POSIX lock, an OFD lock survives closing another descriptor of the file.
  struct flock range = first_byte(std::array{F_UNLCK, F_RDLCK, F_WRLCK}.at(index));
  const bool granted =
      protocol_ == Protocol::whole_file
          ? flock(descriptor_, std::array{LOCK_UN, LOCK_SH, LOCK_EX}.at(index) | LOCK_NB) == 0 ||
                errno != EWOULDBLOCK
          : fcntl(descriptor_, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
  if (!granted) return false;
  held_ = hold;
  if (live_locks > kMostDescriptors) trade_descriptor_for_mapping();
  return true;
}

void FileLock::exclude_all() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (!try_exclude_all()) {
    if (std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(20ms);
      continue;
    }
    if (request(Hold::shared))
      throw Error("Another program is reading {}; close it there, and try again.", name_);
    throw Error("Another program is writing {}; try again when it is done.", name_);
  }
}

void FileLock::admit_readers() {
  // Tables are read without a lock.
  if (protocol_ == Protocol::whole_file) request(Hold::shared);
}

bool FileLock::is_at(const Path& path) const {
  struct stat named{};
  return stat(path.c_str(), &named) == 0 && named.st_ino == inode_;
}

bool FileLock::has_writer(const Path& table_lock) {
  const int descriptor = open(table_lock.c_str(), O_RDONLY | O_CLOEXEC);
  struct flock range = first_byte(F_RDLCK);
  const bool held = fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type == F_WRLCK;
  close(descriptor);
  return held;
}

bool FileLock::is_unsupported_at(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool unsupported = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno != EWOULDBLOCK;
  close(descriptor);
  return unsupported;
}

}  // namespace rfiscope
