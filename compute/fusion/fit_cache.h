// Remembers the residuals of recent sky fits, by a hash of what was fitted.

#pragma once

#include <list>
#include <unordered_map>

#include "core/batch.h"
#include "primitives/level.h"

namespace rfiscope {

class FitCache {
 public:
  FitCache() = default;
  FitCache(const FitCache&) = delete;
  FitCache& operator=(const FitCache&) = delete;

  /// Returns null for an unknown key.
  const Level* find(std::uint64_t key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? found->second.levels.get() : nullptr;
  }

  /// The cache keeps as many entries as the greatest `room` so far, and drops the oldest.
  void add(std::uint64_t key, Buffer<Level> levels, std::size_t room) {
    room_ = std::max(room_, room);
    const auto [entry, fresh] = entries_.try_emplace(key);
    if (!fresh) ages_.erase(entry->second.age);
    entry->second = {std::move(levels), ages_.insert(ages_.end(), key)};
    for (; ages_.size() > room_; ages_.pop_front()) entries_.erase(ages_.front());
  }

 private:
  struct Entry {
    Buffer<Level> levels;
    std::list<std::uint64_t>::iterator age;
  };

  std::unordered_map<std::uint64_t, Entry> entries_;
  std::list<std::uint64_t> ages_;  ///< The keys, oldest first.
  std::size_t room_ = 0;
};

}  // namespace rfiscope
