#include "preview/planes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "analysis/clipping.h"
#include "core/coordinates.h"

namespace rfiscope {
namespace {

using Tone = Picture::Tone;

constexpr float kPi = std::numbers::pi_v<float>;
constexpr Scaling kToRadians{2 * kPi, -kPi};

/// Fills a picture with a batch whose samples have not moved. A tile's axes start at its corner.
Picture in_place_of(Picture picture, PipelineBatch& batch) {
  const AxisMaps maps = batch.geometry.traces().front().axis_maps;
  picture.axes[0].axis_map = maps[kRowAxis];
  picture.axes[1].axis_map = maps[kColAxis];
  return picture.filled(batch.pixels.resolve(), 0);
}

}  // namespace

void make_real(PipelineBatch& batch) {
  if (!batch.layout().complex) return;
  batch.make_channels({.feature_count = 2, .features = {Feature::amplitude, Feature::phase}});
  batch.standardize({.active = true, .planes = {Scaling{}, kToRadians}});
}

std::vector<Picture> blank_pictures(const Plan& plan) {
  Layout flat = plan.layouts.front();
  flat.depth = 0;
  PipelineBatch result = PipelineBatch::dry_run(flat, {});
  result.state = plan.state;
  make_real(result);
  const PipelineState& state = result.state;

  std::vector<Picture> pictures(result.layout().planes, {.title = "value"});
  for (std::size_t plane = 0; plane < state.features.size(); ++plane) {
    const Feature feature = state.features[plane];
    Picture& picture = pictures[plane];
    picture.title = name_of(feature);
    if (feature == Feature::gradient) picture.tone = Tone::change;
    picture.logarithmic = flat.complex && feature == Feature::amplitude;
    if (feature == Feature::phase) {
      picture.tone = Tone::phase;
      picture.full_range = full_range(state, static_cast<int>(plane));
      picture.downsampling = Downsampling::first;
    }
  }
  for (Picture& picture : pictures) {
    picture.quantity = picture.title + (plan.state.scalings.active ? ", standardized" : "");
    // A transform's values are in other units, and need display limits of their own.
    for (int axis = 0; axis < 3; ++axis) {
      if (state.axes[axis].domain == AxisMeaning::Domain::stored) continue;
      picture.quantity += ", by " + Coordinates(axis, state.axes[axis], {}).name();
    }
    std::ranges::replace(picture.quantity, '_', ' ');
    if (picture.logarithmic) picture.quantity.insert(0, "log₁₀ ");
    picture.heading = picture.quantity;
  }
  return pictures;
}

Picture input_picture(PipelineBatch batch, Display::Part part) {
  using Part = Display::Part;
  constexpr std::array kFeatures{Feature::amplitude, Feature::phase, Feature::real, Feature::imag};
  constexpr std::array kTitles{"log₁₀ amplitude", "phase", "real part", "imaginary part"};
  Picture picture{.title = kTitles.at(static_cast<int>(part)),
                  .logarithmic = part == Part::amplitude};
  picture.quantity = "input " + picture.title;
  if (part == Part::amplitude) {
    batch.pixels.map_amplitude({.kind = AmplitudeOp::Kind::drop_phase});
  } else {
    batch.make_channels({.feature_count = 1, .features = {kFeatures.at(static_cast<int>(part))}});
  }
  if (part == Part::phase) {
    batch.standardize({.active = true, .planes = {kToRadians}});
    picture.tone = Tone::phase;
    picture.full_range = Range{-kPi, kPi};
    picture.downsampling = Downsampling::first;
  }
  return in_place_of(picture, batch);
}

Picture residual_picture(PipelineBatch batch, residuals::Labelled labelled) {
  const bool real = batch.holds_powers(0);
  batch.pixels.replace(residuals::whiten(batch, labelled));
  batch.make_channels(
      {.feature_count = 1, .features = {real ? Feature::real : Feature::amplitude}});
  const Picture picture{.quantity = "residual",
                        .title = "residual",
                        .heading = "residual after a fit of the sky (σ)",
                        .tone = Tone::change,
                        .unit = "σ",
                        .full_range = real ? Range{-2, 8} : Range{0, 5}};
  return in_place_of(picture, batch);
}

Picture composite_of(std::span<const Picture> planes, const PipelineState& state, int chosen) {
  constexpr std::array kPrimaries{"R", "G", "B"};
  Picture composite = planes[chosen];
  composite.quantity = "composite";
  composite.tone = Tone::composite;
  composite.full_range = Range{0, 1};
  composite.downsampling.reset();
  std::vector<std::string> key;
  for (int plane = 0; plane < std::min(std::ssize(planes), std::ssize(kPrimaries)); ++plane) {
    Picture& component = composite.components.emplace_back(planes[plane]);
    if (const std::optional<Range> full = full_range(state, plane)) component.full_range = full;
    key.push_back(fmt::format("{} {}", kPrimaries.at(plane), component.title));
  }
  composite.heading = fmt::format("{}", fmt::join(key, ", "));
  return composite;
}

}  // namespace rfiscope
