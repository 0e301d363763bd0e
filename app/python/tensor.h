#pragma once

#include <dlpack/dlpack.h>

#include "app/python/call.h"
#include "core/batch.h"

namespace rfiscope::python {

/// A look at the array in a DLPack capsule, which its caller keeps. The package has made it
/// contiguous, and of the right type.
class Tensor {
 public:
  explicit Tensor(PyObject* capsule)
      : tensor_(owned<DLManagedTensor>(capsule, "dltensor").dl_tensor) {}

  /// Counted from the last, which is 1.
  int length(int from_end) const {
    return from_end > tensor_.ndim ? 1 : static_cast<int>(tensor_.shape[tensor_.ndim - from_end]);
  }
  bool complex() const { return tensor_.dtype.code == kDLComplex; }
  /// -1 for the host.
  int gpu() const { return tensor_.device.device_type == kDLCUDA ? tensor_.device.device_id : -1; }

  template <class T>
  Buffer<T> buffer() const {
    return {Buffer<void>(),
            reinterpret_cast<T*>(static_cast<std::byte*>(tensor_.data) + tensor_.byte_offset)};
  }

 private:
  const DLTensor& tensor_;
};

}  // namespace rfiscope::python
