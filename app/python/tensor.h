// A view of an array that Python lends: see `Loan` in _arrays.py. The Python side has made the
// array contiguous and checked its type.

#pragma once

#include <array>
#include <bit>

#include "app/python/call.h"
#include "core/batch.h"

namespace rfiscope::python {

class Tensor {
 public:
  explicit Tensor(PyObject* loan) {
    PyObject* owner = nullptr;
    PyObject* shape = nullptr;
    parse(loan, "OKO!pi", &owner, &address_, &PyTuple_Type, &shape, &complex_, &gpu_);
    const Py_ssize_t axes = PyTuple_Size(shape);
    for (int axis = 0; axis < std::min(axes, std::ssize(lengths_)); ++axis)
      lengths_.at(axis) = static_cast<int>(PyLong_AsLong(PyTuple_GetItem(shape, axes - 1 - axis)));
  }

  /// Returns the length of one of the last three axes, where 1 is the last. A missing axis has
  /// length 1.
  int length(int from_end) const { return lengths_.at(from_end - 1); }
  bool complex() const { return complex_ != 0; }
  /// Returns the CUDA device, or -1 for host memory.
  int gpu() const { return gpu_; }

  template <class T>
  Buffer<T> buffer() const {
    return {Buffer<void>(), std::bit_cast<T*>(address_)};
  }

 private:
  unsigned long long address_ = 0;
  std::array<int, 3> lengths_{1, 1, 1};
  int complex_ = 0;
  int gpu_ = -1;
};

}  // namespace rfiscope::python
