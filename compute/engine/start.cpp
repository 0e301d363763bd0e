#include "engine/start.h"

namespace rfiscope {

Flow start_flow(Backend& backend, const Observation& observation,
                std::span<const WaterfallId> waterfalls, const Batch& batch,
                const Relabelling& relabelling) {
  const auto& [edits, scored, predictions, threshold, unpredicted] = relabelling;
  const std::vector<Group>& groups = observation.groups();
  const std::int64_t samples = batch.layout.samples();
  std::vector<Note> notes(scored || predictions != nullptr || !edits.empty() ? batch.count * samples
                                                                             : 0);
  take_notes({batch.marks.get(), notes.size()}, notes.data());
  const std::vector<std::string> files =
      edits.empty() ? std::vector<std::string>() : base_names(observation);
  std::vector<Identity> identities;
  for (std::int64_t first = 0; const auto [group, pol] : waterfalls) {
    identities.push_back(observation.identity_of(groups[group], pol));
    for (std::int64_t at = first; const float predicted : predictions != nullptr
                                                              ? predictions->of(groups[group], pol)
                                                              : std::vector<float>()) {
      Mark& mark = batch.marks.get()[at];
      *unpredicted += std::isnan(predicted) ? 1 : 0;
      if (predicted >= threshold && mark < kInvalid) {
        mark = kLabelled;
        notes[at] |= kFound;
      }
      ++at;
    }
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
