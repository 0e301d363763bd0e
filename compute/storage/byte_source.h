// Bytes that any number of threads may read at any offset: a file, or a member of an archive.

#pragma once

#include <cstdint>
#include <string>

#include "core/error.h"

namespace rfiscope {

class ByteSource {
 public:
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

  void read(std::int64_t offset, std::int64_t bytes, void* target) const {
    fetch(offset, bytes, target);
  }
  std::string read(std::int64_t offset, std::int64_t bytes) const;
  virtual void prefetch(std::int64_t /*offset*/, std::int64_t /*bytes*/) const {}

  /// Throws an Error if there are fewer bytes. A double, since a header's claim may overflow.
  void require_size(double bytes) const;
  Error truncated() const { return Error("Cannot read {}: the file is truncated.", name_); }

 protected:
  explicit ByteSource(std::string name) : name_(std::move(name)) {}
  virtual void fetch(std::int64_t offset, std::int64_t bytes, void* target) const = 0;

  std::string name_;
  std::int64_t size_ = 0;
};

}  // namespace rfiscope
