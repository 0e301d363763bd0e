#include "storage/zip_member.h"

#include <zip.h>

#include <cstring>

#include "core/text.h"

namespace rfiscope {
namespace {

using Zip = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Error damaged_archive(const Path& archive) {
  return Error("Cannot read {}: the archive is damaged or truncated.", archive.string());
}

Zip open_zip(const Path& archive) {
  Zip zip(zip_open(archive.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!zip) throw damaged_archive(archive);
  return zip;
}

}  // namespace

class ZipMember::Bytes final : public ByteSource {
 public:
  Bytes(const ZipMember& member, ExpandedChunks& expanded)
      : ByteSource(member.name()),
        member_(member),
        expanded_(expanded),
        zip_(open_zip(member.archive_)) {
    constexpr zip_uint64_t kBestDeflation = 1040;
    zip_stat_t status{};
    file_.reset(zip_fopen(zip_.get(), member.entry_.c_str(), 0));
    require(file_ && zip_stat(zip_.get(), member.entry_.c_str(), 0, &status) == 0 &&
            status.size / kBestDeflation <= std::filesystem::file_size(member.archive_));
    size_ = static_cast<std::int64_t>(status.size);
    compressed_ = status.comp_method != ZIP_CM_STORE;
  }

 private:
  static constexpr std::int64_t kHeaderBytes = 1 << 12;
  static constexpr std::int64_t kBlockBytes = 1 << 23;

  void fetch(std::int64_t offset, std::int64_t bytes, void* target) const override {
    if (offset + bytes > size_) throw truncated();
    std::unique_lock lock(mutex_);
    if (!compressed_) {
      require(zip_fseek(file_.get(), offset, SEEK_SET) == 0 &&
              zip_fread(file_.get(), target, bytes) == bytes);
      return;
    }
    const Copy& copy = *member_.copy_;
    if (!copy.file && (size_ <= kBlockBytes || offset + bytes <= kHeaderBytes)) {
      const std::int64_t needed = offset + bytes <= kHeaderBytes ? offset + bytes : size_;
      if (needed > std::ssize(head_)) head_ += expand(needed - std::ssize(head_));
      std::memcpy(target, &head_[offset], bytes);
      return;
    }
    if (!copy.file) expand_to_scratch();
    lock.unlock();
    copy.file->read(copy.offset + offset, bytes, target);
  }

  void require(bool sound) const {
    if (!sound) throw damaged_archive(member_.archive_);
  }

  /// Returns the next bytes. Reading on from the last makes libzip verify the checksum.
  std::string expand(std::int64_t bytes) const {
    std::string block(bytes, '\0');
    require(zip_fread(file_.get(), block.data(), bytes) == bytes);
    char beyond = 0;
    expanded_bytes_ += bytes;
    if (expanded_bytes_ == size_) require(zip_fread(file_.get(), &beyond, 1) == 0);
    return block;
  }

  void expand_to_scratch() const {
    const std::shared_ptr<ScratchFile> scratch = expanded_.scratch();
    const std::optional<std::int64_t> start = scratch->reserve(size_);
    bool written = start && scratch->write(*start, std::ssize(head_), head_.data());
    while (written && expanded_bytes_ < size_) {
      const std::int64_t offset = *start + expanded_bytes_;
      const std::string block = expand(std::min(kBlockBytes, size_ - expanded_bytes_));
      written = scratch->write(offset, std::ssize(block), block.data());
    }
    if (!written) {
      throw Error("{} has no room to expand the {} of {}; set TMPDIR to a larger disk.",
                  scratch->name(), size_in_words(static_cast<double>(size_)), name_);
    }
    *member_.copy_ = {scratch, *start};
  }

  ZipMember member_;
  ExpandedChunks& expanded_;
  Zip zip_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_{nullptr, zip_fclose};
  bool compressed_ = false;
  mutable std::mutex mutex_;
  mutable std::string head_;  ///< The start of a compressed member, or all of a small one.
  mutable std::int64_t expanded_bytes_ = 0;
};

std::vector<std::string> ZipMember::list(const Path& archive) {
  const Zip zip = open_zip(archive);
  std::vector<std::string> entries(zip_get_num_entries(zip.get(), 0));
  for (zip_uint64_t index = 0; std::string & entry : entries) {
    const char* name = zip_get_name(zip.get(), index++, 0);
    if (name == nullptr) throw damaged_archive(archive);
    entry = name;
  }
  return entries;
}

std::string ZipMember::name() const {
  return printable(entry_) + " in " + archive_.string();
}

std::shared_ptr<const ByteSource> ZipMember::open(ExpandedChunks& expanded) const {
  return std::make_shared<Bytes>(*this, expanded);
}

}  // namespace rfiscope
