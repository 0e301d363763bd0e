// Preloaded, it makes a machine seem to lack cuFFT.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

void* dlopen(const char* name, int flags) {
  void* (*real)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return name != NULL && strstr(name, "libcufft") != NULL ? NULL : real(name, flags);
}
