#include "stages/axes.h"
#include "stages/whole_quantiles.h"

namespace rfiscope::stages {
namespace {

enum class Method : std::uint8_t { median, percentile, fixed, bandpass };

/// The running median of each image's channel levels. Channels without a level take no part.
Buffer<float> smoothed(Backend& backend, const Buffer<float>& levels, int images, int channels,
                       int width) {
  const std::int64_t count = std::int64_t{images} * channels;
  const Batch spectra{{{1, channels}}, images, levels, backend.allocate_zeros<MaskBits>(count)};

  std::vector<ImageWindow> neighbourhoods;
  for (int image = 0; image < images; ++image) {
    for (int channel = 0; channel < channels; ++channel) {
      neighbourhoods.push_back({image, {0, channel - width / 2}});
    }
  }
  const Buffer<ImageWindow> table = backend.upload(neighbourhoods);
  Source source(spectra);
  source.windows = table.get();
  source.count = static_cast<int>(count);
  source.shape = {1, width};

  Buffer<float> smooth = backend.allocate<float>(count);
  backend.run(QuantileJob{source, {.skip_zeros = true}, smooth.get()});
  return smooth;
}

void divide_by_bandpass(PipelineBatch& batch, bool skip_zeros, int width) {
  require_unturned(batch, "bandpass");
  batch.state.info.integers = {};
  Batch images = batch.pixels.resolve();
  const Buffer<float> levels = channel_quantiles(batch, {.skip_zeros = skip_zeros});
  // Each channel is treated as an image of one row, so that per-image normalisation does the work.
  LazyBatch rows = by_channel(batch);
  rows.map_amplitude({}, batch.is_dry_run() ? nullptr
                                            : smoothed(batch.backend(), levels, images.count,
                                                       images.layout.shape.rows, width));
  images.values = rows.resolve().values;
  batch.pixels.replace(images);
}

void divide_by_quantile(PipelineBatch& batch, const Quantile& quantile) {
  if (batch.needs_measures()) {
    batch.pixels.map_amplitude({}, whole_quantile(batch, quantile));
  } else {
    batch.pixels.divide_by_quantile(quantile);
  }
}

int bandpass_width(const Stage& stage) {
  return static_cast<int>(stage.number("smoothing")) / 2 * 2 + 1;
}

Reach reach_of_normalize(const Stage& stage, const PipelineBatch& /*batch*/) {
  return {
      .rows = {stage.choice<Method>("method") == Method::bandpass ? bandpass_width(stage) / 2 : 0}};
}

void apply_normalize(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  const bool skip_zeros = stage.flag("skip_zeros");
  switch (stage.choice<Method>("method")) {
    case Method::median:
      divide_by_quantile(batch, {.skip_zeros = skip_zeros});
      break;
    case Method::percentile:
      divide_by_quantile(batch,
                         {.share = stage.number("percentile") / 100, .skip_zeros = skip_zeros});
      break;
    case Method::fixed:
      if (stage.number("level") == 1) break;
      batch.pixels.map_amplitude({.operand = static_cast<float>(stage.number("level"))});
      break;
    case Method::bandpass:
      divide_by_bandpass(batch, skip_zeros, bandpass_width(stage));
      break;
  }
}

}  // namespace

const StageType& normalize() {
  static const StageType type{
      .name = "normalize",
      .title = "Normalize",
      .help = "Divides each image by a level, if that is positive.",
      .reach = reach_of_normalize,
      .parameters =
          {{.key = "method",
            .title = "Method",
            .type = Type::choice,
            .initial = to_value("median"),
            .help = "The level: the lower median of the valid amplitudes, a percentile of them, a "
                    "fixed number, or each channel's median over time, smoothed over channels.",
            .choices = {"median", "percentile", "fixed", "bandpass"}},
           {.key = "percentile",
            .title = "Percentile",
            .initial = to_value(50.0),
            .help = "Which percentile; between two samples, the lower.",
            .range = {0, 100},
            .unit = "%",
            .used_when = {{"method", {"percentile"}}}},
           {.key = "level",
            .title = "Fixed level",
            .initial = to_value(1.0),
            .help = "The fixed level, in the units of the data.",
            .range = {1e-30, 1e30},
            .usual = Range{1e-4, 1e8},
            .slider = Slider::logarithmic,
            .used_when = {{"method", {"fixed"}}}},
           {.key = "smoothing",
            .title = "Smoothing",
            .type = Type::integer,
            .initial = to_value(15.0),
            .help = "The width of the bandpass's running median, rounded up to odd. Steady RFI "
                    "wider than half of it counts as bandpass, and vanishes.",
            .range = {1, 1025},
            .usual = Range{1, 129},
            .unit = "channels",
            .used_when = {{"method", {"bandpass"}}}},
           {.key = "skip_zeros",
            .title = "Skip zeros",
            .type = Type::flag,
            .initial = to_value(0.0),
            .help = "Leaves exact zeros, such as blanked band edges, out of the level.",
            .used_when = {{"method", {"median", "percentile", "bandpass"}}},
            .rare = true}},
      .apply = apply_normalize};
  return type;
}

}  // namespace rfiscope::stages
