#include "storage/expanded_chunks.h"

#include "storage/raw_array.h"

namespace rfiscope {

std::shared_ptr<ScratchFile> ExpandedChunks::scratch() {
  const std::scoped_lock lock(mutex_);
  if (!scratch_) scratch_ = std::make_shared<ScratchFile>();
  return scratch_;
}

std::unique_ptr<StoredArray> ExpandedChunks::find(const StoredArray& array, const Box& chunk,
                                                  double wanted) {
  constexpr int kMostWastedExpansions = 2;
  const StoredArray::Form& form = array.form();
  std::int64_t index = 0;
  std::int64_t bytes = form.element_bytes();
  for (std::size_t axis = 0; axis < form.shape.size(); ++axis) {
    index = index * form.shape[axis] + chunk.corner[axis];
    bytes *= chunk.shape[axis];
  }
  Entry entry;
  {
    const std::scoped_lock lock(mutex_);
    auto& known = entries_[form.name];
    if (wanted < 0.5) ++known[index].wasted_expansions;
    if (const auto found = known.find(index); found != known.end()) entry = found->second;
  }
  if (entry.wasted_expansions <= kMostWastedExpansions) return nullptr;
  if (entry.offset < 0) {
    const std::optional<std::int64_t> offset = scratch()->reserve(bytes);
    if (!offset) return nullptr;
    std::vector<std::byte> numbers(bytes);
    array.read(chunk, numbers.data());
    if (!scratch()->write(*offset, bytes, numbers.data())) return nullptr;
    const std::scoped_lock lock(mutex_);
    entry.offset = entries_[form.name][index].offset = *offset;
  }
  return open_raw_array(scratch(), entry.offset, chunk.shape, Encoding::of(form));
}

}  // namespace rfiscope
