#include "preview/frame.h"

#include <algorithm>

#include "analysis/clipping.h"
#include "stages/roles.h"

namespace rfiscope {

Pipeline FrameSubject::shown_pipeline() const {
  if (page == Page::network) return for_network(pipeline, Truth::training_labels);
  Pipeline shown = pipeline;
  for (int index = 0; Stage & stage : shown.stages)
    stage.enabled = index++ <= until.value_or(INT_MAX) && stage.enabled;
  return shown;
}

bool FrameSubject::needs_siblings() const {
  return page == Page::inspect || baseline_stages(pipeline) > 0 ||
         (pinned && baseline_stages(*pinned) > 0);
}

bool FrameSubject::shows_waterfall() const {
  return !dataset && page != Page::overview &&
         (page != Page::inspect || inspection.across == Inspection::Across::polarisations);
}

/// Data of few bits default to the mean, since a block's maximum is nearly always full scale.
Downsampling downsampling_of(const Picture& picture, const FrameSubject& subject) {
  constexpr int kFewBits = 4;
  const int bits = subject.waterfall->group.integers.bits;
  const Downsampling suited =
      bits > 0 && bits <= kFewBits ? Downsampling::mean : Downsampling::maximum;
  return picture.downsampling.value_or(subject.display.downsampling.value_or(suited));
}

std::optional<int> Frame::chosen_patch() const {
  if (patches.empty()) return std::nullopt;
  return index_at(patches, subject.focus.value_or(Point{}));
}

std::string Thumbnail::heading() const {
  std::string text =
      fmt::format("{:.1f}% · {}, {}", 100 * labelled, place.corner.row, place.corner.col);
  if (view != 0) text += fmt::format(" · v{}", view);
  if (copy != 0) text += fmt::format(" · c{}", copy);
  return text;
}

std::span<const Thumbnail> Frame::browse(std::vector<Thumbnail> all) {
  if (subject.gallery_page.by_share)
    std::ranges::stable_sort(all, std::greater(), &Thumbnail::labelled);
  const auto count = static_cast<int>(all.size());
  first_thumbnail = std::clamp(subject.gallery_page.first, 0, std::max(0, count - 1)) /
                    GalleryPage::kThumbnails * GalleryPage::kThumbnails;
  thumbnails = std::make_shared<std::vector<Thumbnail>>(std::move(all));
  return std::span(*thumbnails)
      .subspan(first_thumbnail, std::min(GalleryPage::kThumbnails, count - first_thumbnail));
}

int Frame::chosen_channel() const {
  for (const std::string& title : {subject.display.channel, name_of(Feature::log_amplitude)}) {
    const auto found = std::ranges::find(channels, title);
    if (found != channels.end()) return static_cast<int>(found - channels.begin());
  }
  return 0;
}

}  // namespace rfiscope
