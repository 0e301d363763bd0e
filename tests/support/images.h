// Helpers that make test images, run pipelines on them, and compare the results.

#pragma once

#include "core/random.h"
#include "engine/run.h"
#include "preview/waterfall.h"

namespace rfiscope::test {

struct Result {
  std::vector<Image> images;
  std::vector<ImageWindow> origins;
  std::vector<AxisMaps> axis_maps;
};

/// Parses stages written as the entries of a YAML list.
Pipeline pipeline_of(const std::string& stages);

/// The inputs must share a layout.
PipelineBatch batch_of(Backend& backend, std::span<const Image> inputs,
                       const WaterfallInfo& info = {});
Image image_of(PipelineBatch& batch, int index);
Result run(const Pipeline& pipeline, const PipelineBatch& start, Fusion fusion = Fusion::on);
Result run(Backend& backend, const Pipeline& pipeline, std::span<const Image> inputs,
           Fusion fusion = Fusion::on);

/// Runs the stages on the back end under test, and returns the first output image.
Image run_on(const std::string& stages, const Image& input);

/// One polarisation of a group, or its cube, as the stream gives it.
Image read_image(Observation& observation, const WaterfallGroup& group, int pol);
/// The samples that the window shows, without the edits.
Image image_of(const Waterfall& waterfall);
/// A waterfall for the preview that comes from no file.
std::shared_ptr<const Waterfall> waterfall_of(const Image& image);

/// Plain noise, all valid and unlabelled.
Image noise_image(Random& random, const Layout& layout);
/// Returns the greatest magnitude of any value in the images.
double largest_of(std::span<const Image> images);

/// Noise over three decades, with some samples labelled, some invalid and some zero.
Image random_image(Random& random, Shape shape, bool complex);

struct Tolerance {
  double absolute = 0;
  double relative = 0;   ///< A fraction of each expected value.
  int phase_plane = -1;  ///< Compared modulo `phase_period`.
  double phase_period = 1;
};

/// Says where the images first differ; empty if they agree. Masks must be identical.
std::string difference(std::span<const Image> actual, std::span<const Image> expected,
                       Tolerance tolerance);
std::string difference(const Image& actual, const Image& expected, Tolerance tolerance);

/// The sentence that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace rfiscope::test
