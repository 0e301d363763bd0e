// Compiled once per instruction set, with RFISCOPE_KERNELS naming the table. Use nothing that may
// emit an out-of-line function, such as a standard container: the linker would share one copy.

#include "cpu/row_kernels.h"

#include <xsimd/xsimd.hpp>

#include <complex>

namespace rfiscope::cpu {
namespace {

using V = xsimd::batch<float>;
using ComplexV = xsimd::batch<std::complex<float>>;
constexpr int kWidth = V::size;

RFISCOPE_SHARED auto invalid_at(const Row& row, int first) {
  alignas(V) float masks[kWidth];  // NOLINT(*-c-arrays): std::array could be shared.
#pragma omp simd
  for (int i = 0; i < kWidth; ++i) masks[i] = row.masks[first + i];
  return V::load_aligned(masks) >= V(kInvalid);
}

RFISCOPE_SHARED lanes::Polar<V> polar_at(const Row& row, int first) {
  lanes::Polar<V> z;
  if (row.complex) {
    const auto* samples = reinterpret_cast<const std::complex<float>*>(row.values);
    const ComplexV parts = ComplexV::load_unaligned(samples + first);
    z = lanes::polar_of_complex(parts.real(), parts.imag());
  } else {
    z = lanes::polar_of_real(V::load_unaligned(row.values + first));
  }
  const Chain& chain = *row.chain;
  for (int op = 0; op < chain.count; ++op) lanes::apply(chain.kinds[op], chain.operands[op], z);
  return z;
}

[[gnu::flatten]] void values(const Row& row, bool complex, const Scaling* scaling, float* out) {
  for (int i = 0; i < row.length; i += kWidth) {
    const auto [re, im] = lanes::cartesian(polar_at(row, i));
    if (complex) {
      ComplexV(re, im).store_unaligned(reinterpret_cast<std::complex<float>*>(out) + i);
    } else {
      const V value =
          scaling != nullptr ? lanes::standardized(re, *scaling, invalid_at(row, i)) : re;
      value.store_unaligned(out + i);
    }
  }
}

[[gnu::flatten]] void rank_keys(const Row& row, float centre, bool skip_zeros, float* out) {
  for (int i = 0; i < row.length; i += kWidth) {
    lanes::rank_key(polar_at(row, i).amplitude, centre, skip_zeros, invalid_at(row, i))
        .store_unaligned(out + i);
  }
}

[[gnu::flatten]] void logs_and_features(const Row& row, const ChannelsJob& job, float* logs,
                                        float* const* features) {
  const ChannelRecipe& recipe = job.recipe;
  const int planes = features != nullptr ? recipe.feature_count : 0;
  for (int i = 0; i < row.length; i += kWidth) {
    const lanes::Polar<V> z = polar_at(row, i);
    const auto invalid = invalid_at(row, i);
    lanes::log_amplitude(z.amplitude, recipe.floor, invalid).store_unaligned(logs + i);
    for (int plane = 0; plane < planes; ++plane) {
      const Feature feature = recipe.features[plane];
      if (is_logarithmic(feature)) continue;
      lanes::direct_feature(feature, z, job.standardization.planes[plane], invalid)
          .store_unaligned(features[plane] + i);
    }
  }
}

[[gnu::flatten]] float log_amplitude(float amplitude, float floor) {
  return lanes::log_amplitude(V(amplitude), floor, V::batch_bool_type(false)).get(0);
}

/// The row's padding must be invalid.
[[gnu::flatten]] void measure(const LogRow& row, Extremes& extremes) {
  V low(extremes.log_low);
  V high(extremes.log_high);
  V steepest(extremes.gradient_squared);
  for (int i = 0; i < row.length; i += kWidth) {
    const V here = V::load_unaligned(row.here + i);
    low = select(here < low, here, low);
    high = select(here > high, here, high);
    steepest = max(steepest, lanes::gradient_squared(here, V::load_unaligned(row.above + i),
                                                     V::load_unaligned(row.here + i - 1)));
  }
  alignas(V) float found[3][kWidth];  // NOLINT(*-c-arrays)
  low.store_aligned(found[0]);
  high.store_aligned(found[1]);
  steepest.store_aligned(found[2]);
  for (int i = 0; i < kWidth; ++i) extremes.merge({found[0][i], found[1][i], found[2][i]});
}

[[gnu::flatten]] void logarithmic_feature(const LogRow& row, Feature feature,
                                          const UnitScales& scales, Scaling scaling, float* out) {
  for (int i = 0; i < row.length; i += kWidth) {
    lanes::logarithmic_feature(feature, V::load_unaligned(row.here + i),
                               V::load_unaligned(row.above + i),
                               V::load_unaligned(row.here + i - 1), scales, scaling)
        .store_unaligned(out + i);
  }
}

}  // namespace

constinit const RowKernels RFISCOPE_KERNELS{V::arch_type::name(), values,        rank_keys,
                                            logs_and_features,    log_amplitude, measure,
                                            logarithmic_feature};

}  // namespace rfiscope::cpu
