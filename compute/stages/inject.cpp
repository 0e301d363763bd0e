#include <algorithm>

#include "core/interference.h"
#include "stages/axes.h"
#include "stages/flagging/line_statistics.h"

namespace rfiscope::stages {
namespace {

/// Adds up the transmitters in one spectrum.
class Spectrum {
 public:
  explicit Spectrum(int channels) : sums_(channels), strengths_(channels) {}

  /// In complex data each has a delay and a fringe rate of its own; real data are powers.
  void add(const Emission& emission, int time, bool complex) {
    const Span lit = emission.channels_at(time).within({0, static_cast<int>(sums_.size())});
    if (lit.count == 0) return;
    Random draws(emission.key);
    const double start = draws.uniform();
    const double per_channel = draws.uniform(-0.02, 0.02);
    const double per_time = draws.uniform(-0.02, 0.02);
    for (int channel = lit.first; channel < lit.end(); ++channel) {
      const double turns = complex ? start + per_channel * channel + per_time * time : 0;
      if (strengths_[channel] == 0) lit_.push_back(channel);
      sums_[channel] +=
          std::polar(emission.strength, static_cast<float>(kTurn * (turns - std::floor(turns))));
      strengths_[channel] = std::max(strengths_[channel], emission.strength);
    }
  }

  /// Calls `take(channel, sum, strength)` for those that are lit, and starts afresh.
  template <class Take>
  void drain(Take take) {
    for (const int channel : lit_)
      take(channel, std::exchange(sums_[channel], 0), std::exchange(strengths_[channel], 0));
    lit_.clear();
  }

 private:
  std::vector<std::complex<float>> sums_;
  std::vector<float> strengths_;
  std::vector<int> lit_;
};

void add_rfi(const Stage& stage, Flow& flow, const Batch& batch, const Buffer<Note>& notes) {
  constexpr std::size_t kMostSplashes = 1 << 18;
  Backend& backend = flow.backend();
  const Grid grid{batch.count, batch.layout.shape};
  const std::vector<float> noise = channel_noise(flow);
  std::vector<Splash> splashes;
  const auto flush = [&] {
    const Buffer<Splash> table = backend.upload(splashes);
    if (table)
      backend.run(InjectJob{
          {1, {1, static_cast<int>(splashes.size())}}, table.get(), Planes(batch), notes.get()});
    splashes.clear();
  };
  Spectrum spectrum(grid.shape.rows);
  std::vector<Emission> emissions;
  for (int image = 0; image < batch.count; ++image) {
    const Interference rfi(flow.draws_for(image, &Identity::shared), grid.shape,
                           {stage.number("weakest"), stage.number("strongest")},
                           stage.number("amount"));
    const bool complex = !flow.holds_powers(image);
    for (int time = 0; time < grid.shape.cols; ++time) {
      if (time % Interference::kBlock.cols == 0) emissions = rfi.around(time);
      for (const Emission& emission : emissions) spectrum.add(emission, time, complex);
      spectrum.drain([&](int channel, std::complex<float> sum, float strength) {
        const float sigma = noise[grid.row(image, {channel, time})];
        if (sigma > 0)
          splashes.push_back({grid.at(image, {channel, time}),
                              {sigma * sum.real(), sigma * sum.imag()},
                              strength_note(strength)});
      });
      if (splashes.size() > kMostSplashes) flush();
    }
  }
  flush();
}

void apply(const Stage& stage, Flow& flow) {
  require_amplitudes(flow);
  require_unturned(flow, "it");
  if (stage.number("weakest") > stage.number("strongest")) {
    throw Error("weakest ({}) must not exceed strongest ({}).", stage.number("weakest"),
                stage.number("strongest"));
  }
  Backend& backend = flow.backend();
  Batch batch = flow.resolve();
  const std::int64_t samples = batch.count * batch.layout.samples();
  batch.values = backend.duplicate(batch.values, batch.count * batch.layout.floats());
  batch.marks = backend.duplicate(batch.marks, samples);
  const Buffer<Note> notes = backend.duplicate(flow.notes(), samples);
  if (!flow.rehearsing()) add_rfi(stage, flow, batch, notes);
  flow.replace(batch);
  flow.set_notes(notes);
  flow.history().injected = flow.history().drawn = true;
  flow.history().unlabelled_by = nullptr;
}

Parameter strength(const char* key, double initial, const char* help) {
  return {.key = key,
          .initial = of(initial),
          .help = help,
          .range = {0.01, 1e6},
          .usual = Range{0.5, 1000},
          .slider = Slider::logarithmic,
          .unit = "σ"};
}

}  // namespace

const Declaration& inject() {
  static const Declaration declaration{
      .name = "inject",
      .help =
          "Adds the simulator's six kinds of RFI and labels exactly those samples. A baseline's "
          "polarisations "
          "get the same transmitters. Invalid samples and channels without noise get none.",
      .parameters =
          {strength(
               "weakest", 1,
               "The least amplitude, in deviations of either part of the channel's own noise."),
           strength("strongest", 100, "The greatest. They are spread evenly in the logarithm."),
           {.key = "amount",
            .initial = of(0.5),
            .help = "Multiplies the number of transmitters. At 1 they cover about a tenth of a "
                    "waterfall.",
            .range = {0, 16},
            .usual = Range{0, 4}}},
      .apply = apply,
      .labels = true};
  return declaration;
}

}  // namespace rfiscope::stages
