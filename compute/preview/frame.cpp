#include "preview/frame.h"

#include <algorithm>

#include "measure/clipping.h"
#include "stages/stages.h"

namespace rfiscope {

bool Subject::needs_siblings() const {
  return combining_stages(pipeline) > 0 || (pinned && combining_stages(*pinned) > 0);
}

std::optional<int> Frame::chosen_patch() const {
  if (patches.empty()) return std::nullopt;
  return index_at(patches, subject.focus.value_or(Point{}));
}

int Frame::chosen_channel() const {
  for (const std::string& title : {subject.display.channel, name_of(Feature::log_amplitude)}) {
    const auto found = std::ranges::find(channels, title);
    if (found != channels.end()) return static_cast<int>(found - channels.begin());
  }
  return 0;
}

}  // namespace rfiscope
