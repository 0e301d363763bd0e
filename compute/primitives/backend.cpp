#include "primitives/backend.h"

namespace rfiscope {

std::vector<MarkCounts> Backend::count_marks(const Source& source) {
  const Buffer<MarkCounts> counts = allocate<MarkCounts>(source.count);
  run(CountJob{source, counts.get()});
  return download(counts, source.count);
}

Batch Backend::allocate_batch(const Layout& layout, int count) {
  return {layout, count, allocate<float>(count * layout.floats()),
          allocate<Mark>(count * layout.samples())};
}

Batch Backend::allocate_like(const Batch& source, const Layout& layout) {
  if (source.marks) return allocate_batch(layout, source.count);
  return {layout, source.count, allocate<float>(source.count * layout.floats())};
}

Batch Backend::adopt(const Batch& host) {
  if (uses_host_memory()) return host;
  Batch batch = allocate_batch(host.layout, host.count);
  copy_in(batch.values.get(), host.values.get(), host.count * host.layout.floats() * sizeof(float));
  copy_in(batch.marks.get(), host.marks.get(), host.count * host.layout.samples());
  return batch;
}

Batch Backend::upload_batch(std::span<const Image> images) {
  const Batch batch = allocate_batch(images.front().layout, static_cast<int>(images.size()));
  const Planes planes(batch);
  for (int i = 0; i < batch.count; ++i) {
    copy_in(planes.plane(i), images[i].values.data(), images[i].values.size() * sizeof(float));
    copy_in(planes.marks_of(i), images[i].marks.data(), images[i].marks.size());
  }
  return batch;
}

}  // namespace rfiscope
