#include "core/text.h"
#include "stages/stage.h"

namespace rfiscope::stages {
namespace {

double for_plane(const Stage& stage, const char* key, int plane, int planes) {
  const std::vector<double>& numbers = stage[key].numbers;
  if (numbers.size() == 1) return numbers.front();
  if (std::ssize(numbers) != planes) {
    throw Error("{} has {} values but the images have {}; give one value, or one a channel.", key,
                numbers.size(), count_of(planes, "channel"));
  }
  return numbers[plane];
}

void apply_standardize(const Stage& stage, PipelineBatch& batch) {
  const Layout layout = batch.layout();
  if (layout.complex) {
    throw Error("it needs real images; put channels or amplitude before it, or disable it.");
  }
  Standardization standardization{.active = true};
  for (int plane = 0; plane < layout.planes; ++plane) {
    const double mean = for_plane(stage, "mean", plane, layout.planes);
    const double deviation = for_plane(stage, "std", plane, layout.planes);
    standardization.planes.at(plane) = {static_cast<float>(1 / deviation),
                                        static_cast<float>(-mean / deviation)};
  }
  batch.standardize(standardization);
}

}  // namespace

const StageType& standardize() {
  static const StageType type{
      .name = "standardize",
      .title = "Standardize",
      .help = "Computes (value - mean) / std in each channel. Invalid samples come out as 0.",
      .scope = always<Scope::sample>,
      .parameters = {{.key = "mean",
                      .title = "Mean",
                      .arity = Arity::list,
                      .initial = {.numbers = {0.485, 0.456, 0.406}},
                      .help = "One for each channel, or one for all. The default is ImageNet's.",
                      .range = {-1e18, 1e18}},
                     {.key = "std",
                      .title = "Deviation",
                      .arity = Arity::list,
                      .initial = {.numbers = {0.229, 0.224, 0.225}},
                      .help = "One for each channel, or one for all. The default is ImageNet's.",
                      .range = {1e-18, 1e18}}},
      .apply = apply_standardize,
      .topic = Topic::images};
  return type;
}

}  // namespace rfiscope::stages
