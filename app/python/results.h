// Hands a pipeline's images to Python, in arrays that Python has allocated.

#pragma once

#include "app/python/tensor.h"
#include "fusion/pipeline_batch.h"

namespace rfiscope::python {

class Results {
 public:
  /// Takes the loans of arrays that have room for all the images.
  Results(PyObject* images, PyObject* labels, PyObject* valid)
      : images_(images), labels_(labels), valid_(valid) {}

  int count() const { return count_; }

  /// The batch's pixels must not be used afterwards.
  void add(PipelineBatch& batch) {
    if (count_ + batch.count() > labels_.length(3) || batch.shape() != shape())
      throw std::logic_error("The pipeline made other images than were planned.");
    const Batch all{batch.layout(), 0, images_.buffer<float>(), labels_.buffer<MaskBits>()};
    batch.pixels.resolve_into(all.slice(count_, batch.count()),
                              valid_.buffer<std::uint8_t>().get() + count_ * shape().samples());
    count_ += batch.count();
  }

 private:
  Shape shape() const { return {labels_.length(2), labels_.length(1)}; }

  Tensor images_;
  Tensor labels_;
  Tensor valid_;
  int count_ = 0;
};

}  // namespace rfiscope::python
