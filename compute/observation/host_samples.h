// Host memory for samples on their way from files to a back end, or back.

#pragma once

#include <optional>

#include "catalogue/reader.h"
#include "core/host_memory.h"

namespace rfiscope {

/// Uninitialised values, masks and perhaps weights.
struct HostSamples {
  Buffer<float> values;
  Buffer<MaskBits> masks;
  Buffer<float> weights;
  bool complex;

  HostSamples(std::int64_t samples, bool is_complex, bool with_weights = false,
              const HostAllocator& allocate = allocate_host)
      : values(std::reinterpret_pointer_cast<float>(allocate(samples * (is_complex ? 8 : 4)))),
        masks(std::reinterpret_pointer_cast<MaskBits>(allocate(samples))),
        weights(with_weights ? std::reinterpret_pointer_cast<float>(allocate(4 * samples))
                             : nullptr),
        complex(is_complex) {}

  Destination start() const { return {values.get(), masks.get(), complex, weights.get()}; }
  /// Returns the samples from this one on, which share the memory.
  HostSamples from(std::int64_t sample) const {
    HostSamples rest = *this;
    rest.values = tail(values, sample * (complex ? 2 : 1));
    rest.masks = tail(masks, sample);
    rest.weights = tail(weights, sample);
    return rest;
  }
};

/// Keeps its memory from one use to the next, since mapping it anew takes as long as filling it.
class ReusedSamples {
 public:
  ReusedSamples() = default;
  explicit ReusedSamples(HostAllocator allocate, bool with_weights = false)
      : allocate_(std::move(allocate)), with_weights_(with_weights) {}

  /// Allocates afresh if the old memory is too small, or if a batch still refers to it.
  const HostSamples& for_samples(std::int64_t samples, bool complex) {
    if (!held_ || samples > capacity_ || held_->complex != complex || is_lent(held_->values) ||
        is_lent(held_->masks) || is_lent(held_->weights)) {
      held_.emplace(samples, complex, with_weights_, allocate_);
      capacity_ = samples;
    }
    return *held_;
  }

 private:
  /// Takes a copy, whose release orders this thread's next writes after another's last reads.
  template <class T>
  static bool is_lent(Buffer<T> copy) {  // NOLINT(performance-unnecessary-value-param)
    return copy.use_count() > 2;
  }

  HostAllocator allocate_ = allocate_host;
  bool with_weights_ = false;
  std::optional<HostSamples> held_;
  std::int64_t capacity_ = 0;
};

}  // namespace rfiscope
