// Hands a pipeline's images to Python, in arrays that Python has allocated.

#pragma once

#include "app/python/tensor.h"
#include "fusion/pipeline_batch.h"
#include "primitives/labels.h"

namespace rfiscope::python {

class Results {
 public:
  /// Takes the capsules of arrays that have room for all the images.
  Results(PyObject* images, PyObject* labels, PyObject* valid)
      : images_(images), labels_(labels), valid_(valid) {}

  int count() const { return count_; }

  /// The batch's pixels must not be used afterwards.
  void add(PipelineBatch& batch) {
    if (count_ + batch.count() > labels_.length(3) || batch.shape() != shape())
      throw std::logic_error("The pipeline made other images than were planned.");
    const Batch all{batch.layout(), 0, images_.buffer<float>(), labels_.buffer<MaskBits>()};
    batch.pixels.resolve_into(all.slice(count_, batch.count()));
    count_ += batch.count();
  }

  /// Parts the masks, which `add` has put into the labels, into the labels and `valid`.
  void finish(Backend& backend) const {
    constexpr std::int64_t kAtOnce = std::int64_t{1} << 33U;
    const std::int64_t samples = count_ * shape().samples();
    for (std::int64_t first = 0; first < samples; first += kAtOnce) {
      const std::int64_t count = std::min(kAtOnce, samples - first);
      const auto runs =
          static_cast<int>(divide_up<std::int64_t>(count, sizeof(SplitMasksJob::Run)));
      backend.run(SplitMasksJob{{1, {1, runs}},
                                count,
                                labels_.buffer<MaskBits>().get() + first,
                                valid_.buffer<std::uint8_t>().get() + first});
    }
  }

 private:
  Shape shape() const { return {labels_.length(2), labels_.length(1)}; }

  Tensor images_;
  Tensor labels_;
  Tensor valid_;
  int count_ = 0;
};

}  // namespace rfiscope::python
