#include "support/images.h"

#include "config/pipeline_file.h"
#include "cpu/cpu_backend.h"
#include "engine/plan.h"
#include "support/suite.h"

namespace rfiscope::test {
namespace {

std::string first_difference(const Image& actual, const Image& expected, Tolerance tolerance) {
  if (actual.layout != expected.layout) {
    return fmt::format("it is {}, not {}", describe(actual.layout), describe(expected.layout));
  }
  const Shape shape = actual.layout.shape;
  for (std::int64_t sample = 0; sample < actual.layout.samples(); ++sample) {
    const Point p{static_cast<int>(sample / shape.cols), static_cast<int>(sample % shape.cols)};
    if (actual.mask_bits(p) != expected.mask_bits(p)) {
      return fmt::format("the mark at ({}, {}) is {}, not {}", p.row, p.col, actual.mask_bits(p),
                         expected.mask_bits(p));
    }
    for (int plane = 0; plane < actual.layout.planes; ++plane) {
      const std::complex<double> got = actual.at(p, plane);
      const std::complex<double> wanted = expected.at(p, plane);
      double error = std::abs(got - wanted);
      if (plane == tolerance.phase_plane)
        error = std::abs(std::remainder(error, tolerance.phase_period));
      if (!(error <= tolerance.absolute + tolerance.relative * std::abs(wanted))) {
        return fmt::format("plane {} at ({}, {}) is {}{:+}i, not {}{:+}i", plane, p.row, p.col,
                           got.real(), got.imag(), wanted.real(), wanted.imag());
      }
    }
  }
  return {};
}

Image copy_of(const Batch& host) {
  Image image(host.layout);
  std::copy_n(host.values.get(), image.values.size(), image.values.begin());
  std::copy_n(host.masks.get(), image.masks.size(), image.masks.begin());
  return image;
}

}  // namespace

Pipeline pipeline_of(const std::string& stages) {
  return parse_pipeline("stages: [" + stages + "]", "the test's pipeline");
}

PipelineBatch batch_of(Backend& backend, std::span<const Image> inputs, const WaterfallInfo& info) {
  return {backend, backend.upload_batch(inputs), inputs.front().layout.shape, info};
}

Image image_of(PipelineBatch& batch, int index) {
  const Planes planes(batch.pixels.resolve());
  Image image(planes.layout);
  batch.backend().copy_out(image.values.data(), planes.plane(index),
                           image.values.size() * sizeof(float));
  batch.backend().copy_out(image.masks.data(), planes.masks_of(index), image.masks.size());
  return image;
}

Result run(const Pipeline& pipeline, const PipelineBatch& start, Fusion fusion) {
  Result result;
  const auto collect = [&](PipelineBatch& batch) {
    for (int i = 0; i < batch.count(); ++i) {
      result.images.push_back(image_of(batch, i));
      result.origins.push_back(batch.geometry.traces()[i].origin);
      result.axis_maps.push_back(batch.geometry.traces()[i].axis_maps);
    }
  };
  run_pipeline(run_first_passes(pipeline, start), start, collect, fusion);
  return result;
}

Result run(Backend& backend, const Pipeline& pipeline, std::span<const Image> inputs,
           Fusion fusion) {
  return run(pipeline, batch_of(backend, inputs), fusion);
}

Image run_on(const std::string& stages, const Image& input) {
  return run(backend(), pipeline_of(stages), {&input, 1}).images.at(0);
}

Image read_image(Observation& observation, const WaterfallGroup& group, int pol) {
  return copy_of(read_group(observation, group, pol).samples);
}

Image image_of(const Waterfall& waterfall) {
  return copy_of(waterfall.samples());
}

std::shared_ptr<const Waterfall> waterfall_of(const Image& image) {
  const WaterfallGroup group{.pols = {{}},
                             .frequencies_hz = Axis::unknown(image.layout.shape.rows),
                             .times_jd = Axis::unknown(image.layout.shape.cols)};
  WaterfallBatch batch{.groups = {group},
                       .largest = image.layout.shape,
                       .samples = make_cpu_backend()->upload_batch({&image, 1})};
  batch.make_label_info();
  return std::make_shared<Waterfall>(
      Waterfall{.batch = batch,
                .group = group,
                .whole = std::make_shared<WaterfallGroup>(group),
                .first_passes = std::make_shared<FirstPassCache>(Input{})});
}

Image noise_image(Random& random, const Layout& layout) {
  Image image(layout);
  for (float& value : image.values) value = random.complex_normal().real();
  return image;
}

double largest_of(std::span<const Image> images) {
  double largest = 0;
  for (const Image& image : images) {
    for (const float value : image.values) largest = std::max<double>(largest, std::abs(value));
  }
  return largest;
}

std::string difference(const Image& actual, const Image& expected, Tolerance tolerance) {
  return difference({&actual, 1}, {&expected, 1}, tolerance);
}

Image random_image(Random& random, Shape shape, bool complex) {
  Image image({shape, 1, complex});
  const auto level = static_cast<float>(std::pow(10, random.uniform(-1, 2)));
  for (std::int64_t sample = 0; sample < shape.samples(); ++sample) {
    const double fate = random.uniform();
    std::complex<float> value = level * random.complex_normal();
    if (fate < 0.05) value *= static_cast<float>(random.uniform(3, 300));
    if (fate > 0.97) value = fate > 0.985 ? NAN : 0;
    image.set(sample, value, fate < 0.04 || fate > 0.995);
  }
  return image;
}

std::string difference(std::span<const Image> actual, std::span<const Image> expected,
                       Tolerance tolerance) {
  if (actual.size() != expected.size()) {
    return fmt::format("There are {} images, not {}.", actual.size(), expected.size());
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::string fault = first_difference(actual[i], expected[i], tolerance);
    if (!fault.empty()) return fmt::format("In image {}, {}.", i, fault);
  }
  return {};
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& problem) {
    return problem.what();
  }
  return "no error";
}

}  // namespace rfiscope::test
