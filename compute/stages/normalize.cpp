#include "stages/axes.h"

namespace rfiscope::stages {
namespace {

enum class Method : std::uint8_t { median, percentile, fixed, bandpass };

/// The running median of each image's channel levels. Channels without a level take no part.
Buffer<float> smoothed(Backend& backend, const Buffer<float>& levels, int images, int channels,
                       int width) {
  const std::int64_t count = std::int64_t{images} * channels;
  const Batch spectra{{{1, channels}}, images, levels, backend.allocate<Mark>(count)};
  backend.fill(spectra.marks.get(), 0, count);

  std::vector<Window> neighbourhoods;
  for (int image = 0; image < images; ++image) {
    for (int channel = 0; channel < channels; ++channel) {
      neighbourhoods.push_back({image, {0, channel - width / 2}});
    }
  }
  const Buffer<Window> table = backend.upload(neighbourhoods);
  Source source(spectra);
  source.windows = table.get();
  source.count = static_cast<int>(count);
  source.shape = {1, width};

  Buffer<float> smooth = backend.allocate<float>(count);
  backend.run(QuantileJob{source, {.skip_zeros = true}, smooth.get()});
  return smooth;
}

void divide_by_bandpass(Flow& flow, bool skip_zeros, int width) {
  require_unturned(flow, "bandpass");
  flow.history().traits.integers = {};
  // Seen as a batch of one-channel images, this is normalisation by image.
  Batch images = flow.resolve();
  const Shape shape = images.layout.shape;
  Batch rows = images;
  rows.layout.shape = {1, shape.cols};
  rows.count = checked_shape(1, static_cast<double>(images.count) * shape.rows).cols;
  Flow by_channel(flow.backend(), rows, rows.layout.shape);

  const Buffer<float> levels = by_channel.quantile({.skip_zeros = skip_zeros});
  by_channel.map_amplitude({}, smoothed(flow.backend(), levels, images.count, shape.rows, width));
  images.values = by_channel.resolve().values;
  flow.replace(images);
}

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  const bool skip_zeros = stage.flag("skip_zeros");
  switch (stage.choice<Method>("method")) {
    case Method::median:
      flow.map_amplitude({}, flow.quantile({.skip_zeros = skip_zeros}));
      break;
    case Method::percentile:
      flow.map_amplitude(
          {}, flow.quantile({.share = stage.number("percentile") / 100, .skip_zeros = skip_zeros}));
      break;
    case Method::fixed:
      if (stage.number("level") == 1) break;
      flow.map_amplitude({.operand = static_cast<float>(stage.number("level"))});
      break;
    case Method::bandpass:
      divide_by_bandpass(flow, skip_zeros, static_cast<int>(stage.number("smoothing")) / 2 * 2 + 1);
      break;
  }
}

}  // namespace

const Declaration& normalize() {
  static const Declaration declaration{
      .name = "normalize",
      .help = "Divides each image by a level, if that is positive.",
      .parameters =
          {{.key = "method",
            .type = Type::choice,
            .initial = of("median"),
            .help = "The level: the lower median of the valid amplitudes, a percentile of them, a "
                    "fixed number, or each channel's median over time, smoothed over channels.",
            .choices = {"median", "percentile", "fixed", "bandpass"}},
           {.key = "percentile",
            .initial = of(50.0),
            .help = "Which percentile; between two samples, the lower.",
            .range = {0, 100},
            .unit = "%",
            .used_when = {{"method", {"percentile"}}}},
           {.key = "level",
            .initial = of(1.0),
            .help = "The fixed level, in the units of the data.",
            .range = {1e-30, 1e30},
            .usual = Range{1e-4, 1e8},
            .slider = Slider::logarithmic,
            .used_when = {{"method", {"fixed"}}}},
           {.key = "smoothing",
            .type = Type::integer,
            .initial = of(15.0),
            .help = "The width of the bandpass's running median, rounded up to odd. Steady RFI "
                    "wider than half of it counts as bandpass, and vanishes.",
            .range = {1, 1025},
            .usual = Range{1, 129},
            .unit = "channels",
            .used_when = {{"method", {"bandpass"}}}},
           {.key = "skip_zeros",
            .type = Type::flag,
            .initial = of(0.0),
            .help = "Leaves exact zeros, such as blanked band edges, out of the level.",
            .used_when = {{"method", {"median", "percentile", "bandpass"}}}}},
      .apply = apply};
  return declaration;
}

}  // namespace rfiscope::stages
