// A library that is loaded when it is first needed, so that the program starts without it.

#pragma once

#include <dlfcn.h>

#include <string>

#include "core/error.h"

namespace rfiscope {

/// The library stays loaded until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string name)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_LAZY)) {}

  bool found() const { return handle_ != nullptr; }

  template <class Function>
  Function* function(const char* symbol) const {
    void* address = found() ? dlsym(handle_, symbol) : nullptr;
    if (address == nullptr) throw Error("The library {} lacks {}.", name_, symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

}  // namespace rfiscope
