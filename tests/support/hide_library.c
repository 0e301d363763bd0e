// Preloaded, it makes a machine seem to lack the libraries that have HIDDEN in their names.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void* dlopen(const char* name, int flags) {
  void* (*real)(const char*, int) = dlsym(RTLD_NEXT, "dlopen");
  return name != NULL && strstr(name, getenv("HIDDEN")) != NULL ? NULL : real(name, flags);
}
