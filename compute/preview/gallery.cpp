#include "preview/gallery.h"

#include <algorithm>

#include "preview/pages.h"
#include "preview/planes.h"
#include "primitives/sums.h"

namespace rfiscope {
Picture gallery_picture(const Frame& frame, std::span<const Picture> planes, Backend& backend) {
  const int chosen = frame.chosen_channel();
  Picture picture = frame.subject.display.composite ? composite_of(planes, frame.plan.state, chosen)
                                                    : planes[chosen];
  picture.tint(backend, picture.masks);
  if (!picture.components.empty()) picture.components.front().tints = picture.tints;
  return picture;
}

Picture thumbnail_picture(const Frame& frame, std::vector<Picture> planes, const Batch& image,
                          const Thumbnail& thumbnail, Backend& backend) {
  for (int plane = 0; Picture & picture : planes) {
    picture = picture.filled(image, plane++);
    picture.zooms = false;
    picture.count_rows_and_columns();
  }
  Picture picture = gallery_picture(frame, planes, backend);
  picture.heading = thumbnail.heading();
  return picture;
}

void Gallery::list(const Frame& frame, Backend& backend, const Progress& progress) {
  FrameSubject subject;
  subject.waterfall = frame.subject.waterfall;
  subject.edits = frame.subject.edits;
  subject.pipeline = frame.pipeline;
  if (subject == listed_) return;
  *this = {};
  const auto count = [&](PipelineBatch& batch) {
    progress(std::min(
        1.0, static_cast<double>(thumbnails_.size()) / static_cast<double>(frame.plan.images)));
    Batch flat = batch.pixels.resolve();
    flat.layout = {{flat.layout.slices() * flat.layout.shape.rows, flat.layout.shape.cols}};
    for (int image = 0;
         const auto [labelled, invalid, zeros] : count_masks_of(backend, {Source(flat)})) {
      const ImageTrace& trace = batch.geometry.traces()[image++];
      thumbnails_.push_back(
          {static_cast<int>(thumbnails_.size()),
           {trace.placed, viewed(batch.shape(), trace.origin.view)},
           trace.origin.view,
           trace.copy,
           labelled / std::max(1.0, static_cast<double>(flat.layout.samples() - invalid))});
    }
  };
  subject.waterfall->run(backend, or_none(subject.edits), subject.pipeline, count);
  listed_ = subject;
}

void Gallery::fetch(const Frame& frame, PreviewRunner& runner, std::span<const Thumbnail> wanted,
                    const Progress& progress) {
  std::erase_if(images_, [&](const auto& held) {
    return std::ranges::count(wanted, held.first, &Thumbnail::index) == 0;
  });
  if (images_.size() == wanted.size()) return;
  Backend& backend = runner.backend();
  int first = 0;
  const auto pick = [&](PipelineBatch& batch) {
    progress(1.0 * first / static_cast<double>(thumbnails_.size()));
    const Span own{std::exchange(first, first + batch.count()), batch.count()};
    for (const Thumbnail& thumbnail : wanted) {
      if (!own.contains(thumbnail.index)) continue;
      batch.pixels.resolve();
      PipelineBatch image = batch.slice(thumbnail.index - own.first, 1);
      runner.flatten(image);
      make_real(image);
      // The image is copied, so that its batch can be freed.
      const Batch& resolved = image.pixels.resolve();
      images_[thumbnail.index] = {resolved.layout, 1,
                                  backend.duplicate(resolved.values, resolved.layout.floats()),
                                  backend.duplicate(resolved.masks, resolved.layout.samples())};
    }
  };
  listed_.waterfall->run(backend, or_none(listed_.edits), frame.pipeline, pick);
}

void Gallery::add_to(Frame& frame, PreviewRunner& runner, const Progress& progress) {
  Backend& backend = runner.backend();
  const std::vector<Picture> planes = measured_planes(frame, runner, part_of(progress, 0, 0.2));
  frame.panes = {{gallery_picture(frame, planes, backend)}};
  if (frame.subject.pictures_only) return;

  list(frame, backend, part_of(progress, 0.2, 0.6));
  const std::span<const Thumbnail> wanted = frame.browse(thumbnails_);
  fetch(frame, runner, wanted, part_of(progress, 0.6, 1));
  for (const Thumbnail& thumbnail : wanted)
    frame.panes.push_back(
        {thumbnail_picture(frame, planes, images_.at(thumbnail.index), thumbnail, backend)});
}

}  // namespace rfiscope
