#include "observation/waterfall_batch.h"

#include "core/host_memory.h"

namespace rfiscope {

WaterfallBatch WaterfallBatch::only(int waterfall) const {
  if (samples.count == 1) return *this;
  WaterfallBatch one = *this;
  one.groups = {group(waterfall)};
  one.groups.front().pols = {group(waterfall).pols[id(waterfall).pol]};
  one.first_group = id(waterfall).group;
  one.info.pols = 1;
  one.identities = {identities[waterfall]};
  one.samples = samples.slice(waterfall, 1);
  one.label_info = tail(label_info, waterfall * samples.layout.samples());
  one.weights = tail(weights, waterfall * samples.layout.samples());
  return one;
}

void WaterfallBatch::make_label_info(bool keep_own_flags) {
  const std::size_t count = samples.count * samples.layout.samples();
  label_info = std::reinterpret_pointer_cast<LabelInfo>(allocate_host(count));
  split_label_info({samples.masks.get(), count}, label_info.get(), keep_own_flags);
}

void WaterfallBatch::paint(const Edits& edits) {
  if (edits.empty()) return;
  if (!label_info) make_label_info();
  info.painted = true;
  for (int waterfall = 0; waterfall < samples.count; ++waterfall) {
    const std::int64_t first = waterfall * samples.layout.samples();
    rfiscope::paint(edits, *files, group(waterfall), id(waterfall).pol, samples.masks.get() + first,
                    label_info.get() + first);
  }
}

}  // namespace rfiscope
