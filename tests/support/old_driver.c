// Stands in for an NVIDIA driver of CUDA 11.4, which is too old for every build. It only tells its
// version.

#include <string.h>

int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}

int cuInit(unsigned flags) {
  return 0;
}

int cuGetProcAddress_v2(const char* name, void** function, int version, unsigned long flags,
                        int* missing) {
  *function = NULL;
  if (strcmp(name, "cuDriverGetVersion") == 0) *function = cuDriverGetVersion;
  if (strcmp(name, "cuInit") == 0) *function = cuInit;
  if (strcmp(name, "cuGetProcAddress") == 0) *function = cuGetProcAddress_v2;
  if (missing != NULL) *missing = *function == NULL;
  return 0;
}
