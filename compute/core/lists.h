// Lists that keep their order, and hold no element twice.

#pragma once

#include <algorithm>
#include <vector>

namespace rfiscope {

template <class T>
void add_once(std::vector<T>& list, const std::type_identity_t<T>& element) {
  if (std::ranges::count(list, element) == 0) list.push_back(element);
}

}  // namespace rfiscope
