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

/// Returns an image for each plane, whose rows are samples of many images. Colours that suited one
/// image alone would leave the others black or white.
std::vector<Batch> spread_sample(const Dataset& dataset, Backend& backend,
                                 const Progress& progress) {
  constexpr std::int64_t kSamplesToRead = 1 << 24;
  constexpr std::int64_t kSamplesKept = 1 << 12;
  const std::int64_t count =
      std::min(dataset.size(),
               std::clamp<std::int64_t>(kSamplesToRead / dataset.part().layout.samples(), 8, 64));
  std::vector<Image> planes;
  for (std::int64_t i = 0; i < count; ++i) {
    progress(static_cast<double>(i) / static_cast<double>(count));
    const Batch image = real_image(dataset, static_cast<int>(i * dataset.size() / count), backend);
    const std::int64_t samples = image.layout.shape.samples();
    const std::vector<float> values = backend.download(image.values, image.layout.floats());
    const std::vector<MaskBits> masks = backend.download(image.masks, samples);
    planes.resize(image.layout.planes);
    for (std::int64_t first = 0; Image & plane : planes) {
      for (std::int64_t at = 0; at < samples; at += samples / kSamplesKept | 1) {
        plane.values.push_back(values[first + at]);
        plane.masks.push_back(masks[at]);
      }
      plane.layout = {
          {static_cast<int>(i) + 1, static_cast<int>(std::ssize(plane.masks) / (i + 1))}};
      first += samples;
    }
  }
  std::vector<Batch> batches;
  batches.reserve(planes.size());
  for (const Image& plane : planes) batches.push_back(backend.upload_batch({&plane, 1}));
  return batches;
}

}  // namespace

void DatasetGallery::list(const std::shared_ptr<const Dataset>& dataset, Backend& backend,
                          const Progress& progress) {
  if (dataset == dataset_) return;
  dataset_.reset();
  sample_ = spread_sample(*dataset, backend, progress);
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
  list(subject.dataset, backend, progress);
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
    planes[plane].excerpt =
        std::make_shared<const Picture>(planes[plane].filled(sample_.at(plane), 0));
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
  large.heading =
      fmt::format("{}: {}", chosen,
                  origins_.empty() ? large.title : name_of(origins_[chosen], dataset.header()));
  frame.panes = {{large}};
  for (const Thumbnail& thumbnail : wanted) frame.panes.push_back({picture_of(thumbnail.index)});
  return frame;
}

}  // namespace rfiscope
