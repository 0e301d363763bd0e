// A constant list that is stored once, however many equal ones are made.

#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace rfiscope {

/// The files of a night have the same baselines in the same rows, so they share one index. Equal
/// lists are the same list, which makes comparing them free.
template <class T>
class SharedList {
  static_assert(std::has_unique_object_representations_v<T>, "The bytes are hashed.");
  using List = std::vector<T>;

 public:
  SharedList() = default;
  SharedList(List elements) {  // NOLINT(*-explicit-*): it stands in for a vector.
    if (elements.empty()) return;
    Registry& all = registry();
    const std::size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)});
    const std::scoped_lock lock(all.mutex);
    list_ = all.lists[hash].lock();
    if (list_ && *list_ == elements) return;
    elements.shrink_to_fit();
    list_ = {new List(std::move(elements)), [hash](const List* list) { forget(list, hash); }};
    all.lists[hash] = list_;
  }

  const T* data() const { return list_ ? list_->data() : nullptr; }
  std::size_t size() const { return list_ ? list_->size() : 0; }
  bool empty() const { return !list_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](std::size_t index) const { return (*list_)[index]; }
  const T& front() const { return list_->front(); }
  /// How many lists share these elements.
  long sharers() const { return list_.use_count(); }

  bool operator==(const SharedList&) const = default;

 private:
  struct Registry {
    std::recursive_mutex mutex;
    std::unordered_map<std::size_t, std::weak_ptr<const List>> lists;
  };

  /// It is never destroyed, since lists may outlive any static object.
  static Registry& registry() {
    static Registry& all = *new Registry;
    return all;
  }

  static void forget(const List* list, std::size_t hash) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    if (all.lists[hash].expired()) all.lists.erase(hash);
    delete list;
  }

  std::shared_ptr<const List> list_;
};

}  // namespace rfiscope
