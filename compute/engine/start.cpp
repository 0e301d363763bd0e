#include "engine/start.h"

namespace rfiscope {

Flow start_flow(Backend& backend, const Observation& observation,
                std::span<const WaterfallId> waterfalls, const Batch& batch, const Edits& edits,
                bool scored) {
  const std::vector<Group>& groups = observation.groups();
  const std::int64_t samples = batch.layout.samples();
  std::vector<Note> notes(scored || !edits.empty() ? batch.count * samples : 0);
  take_notes({batch.marks.get(), notes.size()}, notes.data());
  const std::vector<std::string> files =
      edits.empty() ? std::vector<std::string>() : base_names(observation);
  std::vector<Identity> identities;
  for (std::int64_t first = 0; const auto [group, pol] : waterfalls) {
    identities.push_back(observation.identity_of(groups[group], pol));
    if (!edits.empty())
      paint(edits, files, groups[group], pol, batch.marks.get() + first, &notes[first]);
    first += samples;
  }
  Flow flow(backend, backend.adopt(batch), observation.largest(),
            groups[waterfalls.front().group].traits(!edits.empty()), identities);
  flow.set_notes(backend.upload(notes));
  return flow;
}

}  // namespace rfiscope
