#include "preview/dataset_gallery.h"

#include "config/pipeline_file.h"
#include "preview/gallery.h"
#include "preview/planes.h"
#include "stages/roles.h"

namespace rfiscope {
namespace {

/// Rebuilds enough of the plan to show the channels. Without a pipeline they are just numbered.
Plan plan_of(const Dataset& dataset) {
  const Layout& layout = dataset.part().layout;
  Plan plan{.layouts = {layout}, .images = dataset.size()};
  if (dataset.header().pipeline.empty() || dataset.header().channels.empty()) return plan;
  PipelineBatch batch = PipelineBatch::dry_run({layout.shape, 1, true}, layout.shape);
  const Pipeline pipeline = parse_pipeline(dataset.header().pipeline, dataset.path().string());
  for (const Stage& stage : pipeline.stages) {
    if (stage.enabled &&
        (stage.is("channels") || (stage.is("standardize") && !batch.state.features.empty())))
      stage.type->apply(stage, batch);
  }
  if (batch.layout().planes == layout.planes) plan.state = batch.state;
  return plan;
}

std::string name_of(const Origin& origin, const DatasetHeader& header) {
  const Baseline baseline{origin.ant1, origin.ant2};
  return fmt::format("{} {} of {}",
                     baseline.known() ? name_of(baseline) : fmt::format("image {}", origin.index),
                     origin.pol_name(), base_name(header.sources[origin.file]));
}

Batch real_image(const Dataset& dataset, int index, Backend& backend) {
  const Image image = dataset.image(index);
  PipelineBatch batch(backend, backend.upload_batch({&image, 1}), image.layout.shape);
  if (image.layout.depth > 0) batch.take_slice(image.layout.depth / 2);
  make_real(batch);
  return batch.pixels.resolve();
}

}  // namespace

void DatasetGallery::list(const std::shared_ptr<const Dataset>& dataset) {
  if (dataset == dataset_) return;
  origins_ = dataset->origins();
  thumbnails_.clear();
  for (int index = 0; index < dataset->size(); ++index) {
    const Origin origin = origins_.empty() ? Origin() : origins_[index];
    thumbnails_.push_back({index, {{origin.channel, origin.time}}, origin.view, origin.copy, NAN});
  }
  dataset_ = dataset;
}

Frame DatasetGallery::frame_of(const FrameSubject& subject, Backend& backend,
                               const Progress& progress) {
  const Dataset& dataset = *subject.dataset;
  if (dataset.size() == 0) throw Error("{} has no image.", dataset.path().string());
  list(subject.dataset);
  const auto with_share = [&](int index) -> const Thumbnail& {
    if (std::isnan(thumbnails_[index].labelled))
      thumbnails_[index].labelled = dataset.labelled_share(index);
    return thumbnails_[index];
  };
  for (int index = 0; subject.gallery_page.by_share && index < dataset.size(); ++index) {
    progress(index / static_cast<double>(dataset.size()));
    with_share(index);
  }

  Frame frame{.subject = subject, .plan = plan_of(dataset)};
  std::vector<Picture> planes = blank_pictures(frame.plan);
  for (std::size_t plane = 0; plane < planes.size(); ++plane) {
    if (frame.plan.state.features.empty() && plane < dataset.header().channels.size())
      planes[plane].quantity = planes[plane].title = dataset.header().channels[plane];
    planes[plane].quantity += " in " + dataset.path().string();
    frame.channels.push_back(planes[plane].title);
  }
  const std::span<const Thumbnail> wanted = frame.browse(thumbnails_);
  const auto picture_of = [&](int index) {
    progress(1);
    return thumbnail_picture(frame, planes, real_image(dataset, index, backend), with_share(index),
                             backend);
  };
  const int chosen = std::min(subject.gallery_page.chosen.value_or(wanted.front().index),
                              static_cast<int>(dataset.size()) - 1);
  Picture large = picture_of(chosen);
  large.zooms = true;
  large.axes[0].bare = large.axes[1].bare = true;
  large.heading =
      fmt::format("{}: {}", chosen,
                  origins_.empty() ? large.title : name_of(origins_[chosen], dataset.header()));
  frame.panes = {{large}};
  for (const Thumbnail& thumbnail : wanted) frame.panes.push_back({picture_of(thumbnail.index)});
  return frame;
}

}  // namespace rfiscope
