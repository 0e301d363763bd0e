#include <algorithm>

#include "core/interference.h"
#include "primitives/labels.h"
#include "stages/axes.h"
#include "stages/flagging/line_statistics.h"

namespace rfiscope::stages {
namespace {

/// Adds up the transmitters in one spectrum.
class Spectrum {
 public:
  Spectrum(Span channels, double incoherent_share)
      : channels_(channels),
        incoherent_share_(incoherent_share),
        sums_(channels.count),
        strengths_(channels.count) {}

  /// Complex emissions get a random delay and fringe rate, or a random phase in each sample. Real
  /// ones add as powers.
  void add(const Emission& emission, int time, bool complex) {
    const Span lit = emission.channels_at(time).within(channels_);
    if (lit.count == 0) return;
    Random draws(emission.key);
    const double start = draws.uniform();
    const double per_channel = draws.uniform(-0.02, 0.02);
    const double per_time = draws.uniform(-0.02, 0.02);
    const bool incoherent = draws.uniform() < incoherent_share_;
    const Random phases = draws.keyed(time);
    for (int channel = lit.first; channel < lit.end(); ++channel) {
      const double turns = !complex     ? 0
                           : incoherent ? phases.noise_at(channel)
                                        : start + per_channel * channel + per_time * time;
      const int row = channel - channels_.first;
      if (strengths_[row] == 0) lit_.push_back(row);
      sums_[row] +=
          std::polar(emission.strength, static_cast<float>(kTurn * (turns - std::floor(turns))));
      strengths_[row] = std::max(strengths_[row], emission.strength);
    }
  }

  /// Calls `take(row, sum, strength)` for each row that has RFI, and clears the spectrum.
  template <class Take>
  void drain(Take take) {
    for (const int row : lit_)
      take(row, std::exchange(sums_[row], 0), std::exchange(strengths_[row], 0));
    lit_.clear();
  }

 private:
  Span channels_;
  double incoherent_share_;
  std::vector<std::complex<float>> sums_;
  std::vector<float> strengths_;
  std::vector<int> lit_;
};

void add_rfi(const Stage& stage, PipelineBatch& batch, const Batch& resolved,
             const Buffer<LabelInfo>& label_info) {
  constexpr std::size_t kMostInjections = 1 << 18;
  Backend& backend = batch.backend();
  const Grid grid{resolved.count, resolved.layout.shape};
  const std::vector<float> noise = channel_noise(batch);
  std::vector<InjectedSample> injections;
  const auto flush = [&] {
    const Buffer<InjectedSample> table = backend.upload(injections);
    if (table)
      backend.run(InjectJob{{1, {1, static_cast<int>(injections.size())}},
                            table.get(),
                            Planes(resolved),
                            label_info.get()});
    injections.clear();
  };
  const Tile place = batch.place();
  const Region held = place.held;
  Spectrum spectrum(held.rows, stage.number("incoherent"));
  std::vector<Emission> emissions;
  for (int image = 0; image < resolved.count; ++image) {
    const Interference rfi(batch.draws_for(image, &WaterfallIdentity::baseline_key), place.whole,
                           {stage.number("weakest"), stage.number("strongest")},
                           stage.number("amount"));
    const bool complex = !batch.holds_powers(image);
    for (int time = 0; time < grid.shape.cols; ++time) {
      const int moment = held.cols.first + time;
      if (time == 0 || moment % Interference::kBlock.cols == 0)
        emissions = rfi.around(moment, held.rows);
      for (const Emission& emission : emissions) spectrum.add(emission, moment, complex);
      spectrum.drain([&](int channel, std::complex<float> sum, float strength) {
        const float sigma = noise[grid.row(image, {channel, time})];
        if (sigma > 0)
          injections.push_back({grid.at(image, {channel, time}),
                                {sigma * sum.real(), sigma * sum.imag()},
                                strength_bits(strength)});
      });
      if (injections.size() > kMostInjections) flush();
    }
  }
  flush();
}

void apply_inject(const Stage& stage, PipelineBatch& batch) {
  require_amplitudes(batch);
  require_unturned(batch, "it");
  if (stage.number("weakest") > stage.number("strongest")) {
    throw Error("weakest ({}) must not exceed strongest ({}).", stage.number("weakest"),
                stage.number("strongest"));
  }
  Backend& backend = batch.backend();
  Batch resolved = batch.pixels.resolve();
  const std::int64_t samples = resolved.count * resolved.layout.samples();
  resolved.values = backend.duplicate(resolved.values, resolved.count * resolved.layout.floats());
  resolved.masks = backend.duplicate(resolved.masks, samples);
  const Buffer<LabelInfo> label_info = backend.duplicate(batch.label_info, samples);
  if (!batch.is_dry_run()) add_rfi(stage, batch, resolved, label_info);
  batch.pixels.replace(resolved);
  batch.label_info = label_info;
  batch.state.injected = batch.state.drawn = true;
  batch.state.unlabelled_by = nullptr;
}

Parameter strength(const char* key, const char* title, double initial, const char* help) {
  return {.key = key,
          .title = title,
          .initial = to_value(initial),
          .help = help,
          .range = {0.01, 1e6},
          .usual = Range{0.5, 1000},
          .slider = Slider::logarithmic,
          .unit = "σ"};
}

}  // namespace

const StageType& inject() {
  static const StageType type{
      .name = "inject",
      .title = "Inject RFI",
      .help =
          "Adds the simulator's six kinds of RFI and labels exactly those samples. A baseline's "
          "polarisations "
          "get the same transmitters. Invalid samples and channels without noise get none.",
      .role = Role::injects_rfi,
      .reach = judges_tile,
      .parameters =
          {strength(
               "weakest", "Weakest", 1,
               "The least amplitude, in deviations of either part of the channel's own noise."),
           strength("strongest", "Strongest", 100,
                    "The greatest. They are spread evenly in the logarithm."),
           {.key = "amount",
            .title = "Amount",
            .initial = to_value(0.5),
            .help = "Multiplies the number of transmitters. At 1 they cover about a tenth of a "
                    "waterfall.",
            .range = {0, 16},
            .usual = Range{0, 4}},
           {.key = "incoherent",
            .title = "Incoherent share",
            .initial = to_value(0.0),
            .help = "The share of the transmitters whose phase is random in every sample, as a "
                    "noise-like signal's is. The others have a steady phase, so a fit of the sky "
                    "takes up part of the faint ones.",
            .range = {0, 1}}},
      .apply = apply_inject};
  return type;
}

}  // namespace rfiscope::stages
