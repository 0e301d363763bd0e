#include "core/interference.h"

#include <algorithm>

namespace rfiscope {
namespace {

/// Draws the emissions of one block. In a block smaller than `kBlock`, widths and counts shrink so
/// that the labelled fraction stays about the same.
class BlockSampler {
 public:
  BlockSampler(Random random, Range strengths, Span channels, Span times,
               std::vector<Emission>& drawn)
      : random_(random), strengths_(strengths), channels_(channels), times_(times), drawn_(drawn) {}

  void narrowband_persistent() { add({.channels = band(1, 9), .times = times_}); }

  void narrowband_intermittent() {
    const int period = std::max(2, length(20, 199, times_, Interference::kBlock.cols));
    const int on = std::max(1, static_cast<int>(period * random_.uniform(0.1, 0.5)));
    add({.channels = band(2, 14), .times = times_, .period = period, .on = on});
  }

  void narrowband_bursty() {
    const int bursts = random_.integer(3, 14);
    add_bursts({.channels = band(2, 19)}, bursts, 2, 19);
  }

  void broadband_persistent() {
    const int duration = length(5, 49, times_, Interference::kBlock.cols) / 2;
    if (duration > 0) add({.channels = channels_, .times = centred(times_, duration)});
  }

  void broadband_bursty() {
    add_bursts({.channels = channels_}, length(2, 9, times_, Interference::kBlock.cols), 1, 4);
  }

  void frequency_sweep() {
    const int from = static_cast<int>(channels_.count * random_.uniform(0.1, 0.5));
    const int to = static_cast<int>(channels_.count * random_.uniform(0.5, 0.9));
    add({.channels = {channels_.first + from, band(2, 9).count},
         .times = times_,
         .sweep = to - from,
         .quadratic = random_.uniform() < 0.5});
  }

 private:
  /// Draws a length, scaled down if `axis` is short. Random rounding keeps a mean below 1 right.
  int length(int least, int most, Span axis, int usual) {
    const double scale = std::min(1.0, static_cast<double>(axis.count) / usual);
    const double scaled = random_.integer(least, most) * scale;
    return static_cast<int>(scaled + random_.uniform());
  }

  Span centred(Span axis, int count) {
    const int centre = axis.first + static_cast<int>(axis.count * random_.uniform(0.1, 0.9));
    return Span{centre - count / 2, count}.within(axis);
  }

  Span band(int least, int most) {
    return centred(channels_, std::max(1, length(least, most, channels_, 1024)));
  }

  Emission with_strength_and_key(Emission emission) {
    const double ratio = strengths_.high / strengths_.low;
    emission.strength = static_cast<float>(strengths_.low * std::pow(ratio, random_.uniform()));
    emission.key = random_.bits();
    return emission;
  }

  void add(const Emission& emission) { drawn_.push_back(with_strength_and_key(emission)); }

  void add_bursts(const Emission& shape, int bursts, int shortest, int longest) {
    Emission burst = with_strength_and_key(shape);
    for (int i = 0; i < bursts; ++i) {
      const int duration = std::max(1, length(shortest, longest, times_, 256));
      burst.times = Span{random_.integer(times_.first, times_.end() - 1), duration}.within(times_);
      drawn_.push_back(burst);
    }
  }

  Random random_;
  Range strengths_;
  Span channels_;
  Span times_;
  std::vector<Emission>& drawn_;
};

}  // namespace

Span Emission::channels_at(int time) const {
  if (!times.contains(time) || (time - times.first) % period >= on) return {};
  const double share = (time - times.first) / std::max(1.0, times.count - 1.0);
  return {channels.first + static_cast<int>(sweep * (quadratic ? share * share : share)),
          channels.count};
}

Interference::Interference(Random random, Shape shape, Range strengths, double amount)
    : random_(random), shape_(shape), strengths_(strengths), amount_(amount) {}

std::vector<Emission> Interference::around(int time, Span channels) const {
  std::vector<Emission> all;
  for (int layer = 0; layer < amount_; ++layer) {
    std::vector<Emission> drawn;
    add_layer(layer == 0 ? random_ : random_.keyed("layer").keyed(layer), time,
              channels.within({0, shape_.rows}), drawn);
    std::ranges::copy_if(drawn, std::back_inserter(all), [&](const Emission& emission) {
      return Random(emission.key).keyed("present").uniform() < amount_ - layer;
    });
  }
  return all;
}

void Interference::add_layer(Random random, int time, Span wanted,
                             std::vector<Emission>& drawn) const {
  enum DrawPurpose : std::uint8_t { steady, narrow, broad };
  const Span all_channels{0, shape_.rows};
  const Span all_times{0, shape_.cols};
  const int epoch = time / kBlock.cols;
  const Span times = Span{epoch * kBlock.cols, kBlock.cols}.within(all_times);

  BlockSampler wide(random.keyed(broad).keyed(epoch), strengths_, all_channels, times, drawn);
  wide.broadband_persistent();
  wide.broadband_bursty();
  // A sweep may reach a little beyond its block.
  for (int first = std::max(0, wanted.first / kBlock.rows - 1) * kBlock.rows; first < wanted.end();
       first += kBlock.rows) {
    const Span channels = Span{first, kBlock.rows}.within(all_channels);
    const int each = std::clamp(channels.count / 128, 1, 4);
    BlockSampler lines(random.keyed(steady).keyed(first), strengths_, channels, all_times, drawn);
    BlockSampler transients(random.keyed(narrow).keyed(first).keyed(epoch), strengths_, channels,
                            times, drawn);
    for (int i = 0; i < each; ++i) {
      lines.narrowband_persistent();
      transients.narrowband_intermittent();
      transients.narrowband_bursty();
    }
    transients.frequency_sweep();
  }
}

}  // namespace rfiscope
