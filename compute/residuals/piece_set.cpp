#include "residuals/piece_set.h"

#include <algorithm>
#include <numbers>

namespace rfiscope::residuals {
namespace {

/// Powers above `limit` times the mean are outliers, and the others have `kept` of the true mean.
struct Trimming {
  float limit;
  float kept;
};
constexpr Trimming kComplexTrimming{4, 0.925F};
constexpr Trimming kRealTrimming{9, 0.973F};

/// Returns the median of a chi-squared variable over its mean (Wilson and Hilferty).
float median_over_mean(float degrees_of_freedom) {
  const float root = 1 - 2 / (9 * degrees_of_freedom);
  return root * root * root;
}

}  // namespace

float mean_power_of(LineMedian median, bool total_power) {
  using Table = std::array<std::array<float, 2>, LineMediansJob::kMostValues + 1>;
  // The usual lower median of so many powers of mean 1, for complex and for real noise.
  static const Table usual = [] {
    Table table{};
    for (int count = 1; count < std::ssize(table); ++count) {
      const int rank = (count + 1) / 2;
      const float share =
          (static_cast<float>(rank) - 1 / 3.F) / (static_cast<float>(count) + 1 / 3.F);
      table[count] = {-std::log(1 - share),
                      -std::numbers::pi_v<float> / 2 * std::log(1 - share * share)};
    }
    return table;
  }();
  return median.value / usual[median.count][total_power ? 1 : 0];
}

PieceSet::PieceSet(Backend& backend, const FitInput& input, const std::vector<Piece>& pieces,
                   Shape shape, const int* time_of_slot, bool total_power)
    : backend_(backend), total_power_(total_power), pieces_(backend.upload(pieces)) {
  const Grid all{static_cast<int>(pieces.size()), shape};
  constexpr int kFewestValues = 16;
  constexpr int kFewestBins = 16;
  if (!total_power)
    bin_ = std::max(1, std::min(kFewestValues / shape.rows, shape.cols / kFewestBins));
  samples_ = backend.allocate<float>(2 * all.samples());
  states_ = backend.allocate<MaskBits>(all.samples());
  if (input.weights != nullptr) weights_ = backend.allocate<float>(all.samples());
  planes_ = {all, pieces_.get(), time_of_slot, samples_.get(), states_.get(), weights_.get()};
  backend.run(LoadPiecesJob{all, input, total_power, planes_});
}

Buffer<float> PieceSet::upload(const Curves& curves, float unknown) const {
  Curve table;
  table.reserve(curves.size() * curves.front().size());
  for (const Curve& curve : curves) table.insert(table.end(), curve.begin(), curve.end());
  for (float& value : table) value = std::abs(value) <= FLT_MAX ? value : unknown;
  return backend_.upload(table);
}

Buffer<float> PieceSet::upload_band(const Curves& curves, float unknown) const {
  if (bin_ == 1) return upload(curves, unknown);
  Curve table(each_channel().grid().samples());
  for_each([&](int piece) {
    const auto entry = [&](int index) {
      const float value = curves[piece][std::clamp(index, 0, bins() - 1)];
      return std::isfinite(value) ? value : unknown;
    };
    float* const own = &table[each_channel().index(piece, 0)];
    // Each stretch runs from the middle of one bin to the middle of the next.
    for (int index = -1; index < bins(); ++index) {
      const float low = entry(index);
      const float slope = (entry(index + 1) - low) / static_cast<float>(bin_);
      const int start = index * bin_ + bin_ / 2;
      for (int channel = std::max(start, 0); channel < std::min(start + bin_, channels());
           ++channel)
        own[channel] = low + slope * static_cast<float>(channel - start);
    }
  });
  return backend_.upload(table);
}

Buffer<float> PieceSet::upload_or_zeros(const Curves& curves, const Lines& lines) const {
  return curves.empty() ? backend_.upload(Curve(lines.grid().samples())) : upload(curves, 0);
}

std::vector<LineMedian> PieceSet::medians(const Lines& lines, const LineValues& values, int bin,
                                          int parts) const {
  // Without masks, a zero is all that is left of a time without data.
  LineMediansJob job{lines, values, bin, parts, values.masks == nullptr};
  const auto found = backend_.allocate<LineMedian>(job.bins().samples());
  job.medians = found.get();
  backend_.run(job);
  return backend_.download(found, job.bins().samples());
}

std::vector<TrimmedSumsJob::Terms> PieceSet::trimmed_sums(const Lines& lines,
                                                          const LineValues& values,
                                                          const Curves& centres,
                                                          const Buffer<float>& reaches) const {
  const Buffer<float> centre_table = upload_or_zeros(centres, lines);
  const auto sums = backend_.allocate<TrimmedSumsJob::Terms>(lines.grid().samples());
  backend_.run(TrimmedSumsJob{lines, values, centre_table.get(), reaches.get(), sums.get()});
  return backend_.download(sums, lines.grid().samples());
}

Curves PieceSet::mean_powers(const LineValues& powers, float least_share) const {
  const Trimming trimming = total_power_ ? kRealTrimming : kComplexTrimming;
  const Lines lines = each_channel();
  const std::vector<LineMedian> middles = medians(lines, powers, bin_);
  const Curves limits = curves([&](int piece) {
    const Curve rough = curve_of(bins(), [&](int index) {
      return mean_power_of(middles[piece * bins() + index], total_power_);
    });
    const Curve smooth = running_median(rough, width());
    return curve_of(bins(), [&](int index) {
      const float mean = rough[index] > smooth[index] ? rough[index] : smooth[index];
      // In data of few bits, the median difference can be zero.
      return mean > 0 ? trimming.limit * mean : NAN;
    });
  });
  const auto sums = trimmed_sums(lines, powers, {}, upload_band(limits, FLT_MAX / 2));
  return curves([&](int piece) {
    return curve_of(bins(), [&](int index) {
      const Span own = Span{index * bin_, bin_}.within({0, channels()});
      float inside = 0;
      float total = 0;
      float above = 0;
      for (const auto& terms : std::span(sums).subspan(lines.index(piece, own.first), own.count)) {
        inside += terms[TrimmedSumsJob::inside];
        total += terms[TrimmedSumsJob::total];
        above += terms[TrimmedSumsJob::above];
      }
      if (inside == 0 || inside + above <= least_share * static_cast<float>(own.count * times()))
        return NAN;
      return total / inside / trimming.kept / median_over_mean(total_power_ ? inside : 2 * inside);
    });
  });
}

Curves PieceSet::noise_powers(bool along_time, int order) const {
  Grid inner = grid();
  int& length = along_time ? inner.shape.rows : inner.shape.cols;
  length -= order;
  if (length <= 0) return {static_cast<std::size_t>(count()), Curve(bins(), NAN)};
  const Buffer<float> differences = backend_.allocate_zeros<float>(2 * grid().samples());
  const Buffer<MaskBits> masks = backend_.allocate<MaskBits>(grid().samples());
  backend_.fill(masks.get(), kInvalid, grid().samples());
  backend_.run(DifferencesJob{inner, planes_, along_time, order, differences.get(), masks.get()});
  Curves noise = mean_powers({differences.get(), masks.get()});
  // A difference along the band belongs to its middle channel.
  if (!along_time && bin_ == 1) {
    for (Curve& curve : noise) std::rotate(curve.begin(), curve.end() - order / 2, curve.end());
  }
  return noise;
}

Curves PieceSet::powers_by_time(const MaskBits* masks) const {
  const Lines lines = each_time();
  const std::vector<LineMedian> middles = medians(lines, powers(masks));
  const Curves limits = curves([&](int piece) {
    const float usual = median(curve_of(times(), [&](int time) {
      return mean_power_of(middles[lines.index(piece, time)], total_power_);
    }));
    return Curve(times(), usual > 0 ? 2 * kRealTrimming.limit * usual : NAN);
  });
  const auto sums = trimmed_sums(lines, powers(masks), {}, upload(limits, FLT_MAX));
  return curves([&](int piece) {
    return curve_of(times(), [&](int time) {
      const auto [inside, total, above, below] = sums[lines.index(piece, time)];
      return 4 * inside > static_cast<float>(channels()) ? total / inside : NAN;
    });
  });
}

Curves PieceSet::clipped_means(const Lines& lines, const MaskBits* masks,
                               const Curves& reaches) const {
  const std::vector<LineMedian> middles = medians(lines, real_parts(masks));
  const Curves centres = curves([&](int piece) {
    return curve_of(lines.per_image(),
                    [&](int line) { return middles[lines.index(piece, line)].value; });
  });
  const auto sums = trimmed_sums(lines, real_parts(masks), centres, upload(reaches, FLT_MAX));
  return curves([&](int piece) {
    return curve_of(lines.per_image(), [&](int line) {
      const auto [inside, total, above, below] = sums[lines.index(piece, line)];
      const float clipped = above != below ? (above - below) * reaches[piece][line] : 0;
      return centres[piece][line] + (total + clipped) / (inside + above + below);
    });
  });
}

void PieceSet::flatten(const Curves& channel_levels, const Curves& scales,
                       const std::vector<std::vector<bool>>& set_aside, const Curves& time_levels) {
  std::vector<MaskBits> states(each_channel().grid().samples());
  for (int piece = 0; piece < std::ssize(set_aside); ++piece) {
    for (int index = 0; index < bins(); ++index) {
      const Span own = Span{index * bin_, bin_}.within({0, channels()});
      if (set_aside[piece][index])
        std::fill_n(&states[each_channel().index(piece, own.first)], own.count, kSetAside);
    }
  }
  const Buffer<float> channel_table = upload_or_zeros(channel_levels, each_channel());
  const Buffer<float> scale_table = upload_band(scales, 0);
  const Buffer<MaskBits> state_table = backend_.upload(states);
  const Buffer<float> time_table = upload_or_zeros(time_levels, each_time());
  backend_.run(FlattenPiecesJob{grid(), planes_, channel_table.get(), scale_table.get(),
                                state_table.get(), time_table.get()});
}

}  // namespace rfiscope::residuals
