#include "core/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "core/error.h"
#include "core/text.h"

namespace rfiscope {

Buffer<std::byte> allocate_host(std::size_t bytes) {
#ifdef RFISCOPE_SANITIZED
  // A sanitizer would miss overruns into the padding added below, or past the end of mapped pages.
  return {new (std::align_val_t{kCacheLine}) std::byte[bytes],
          [](std::byte* block) { operator delete[](block, std::align_val_t{kCacheLine}); }};
#endif
  const std::size_t length = round_up(bytes + 1, kCacheLine);
  if (length < kLargeBlock) {
    if (void* memory = std::aligned_alloc(kCacheLine, length))
      return {static_cast<std::byte*>(memory), std::free};
  } else if (void* memory =
                 mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             memory != MAP_FAILED) {
    madvise(memory, length, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(memory), [length](std::byte* block) { munmap(block, length); }};
  }
  throw Error("There is not enough memory for {} more; select less data or lower --memory.",
              size_in_words(static_cast<double>(bytes)));
}

std::int64_t resident_bytes() {
#ifdef RFISCOPE_SANITIZED
  return 0;  // The sanitizer's own memory would dwarf the program's.
#endif
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace rfiscope
