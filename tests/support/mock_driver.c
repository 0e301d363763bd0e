// Stands in for an NVIDIA driver that supports the CUDA of the macro VERSION. It only tells that
// version, and leaves the file "cuda-started" when it is started.

#include <stdio.h>
#include <string.h>

int cuDriverGetVersion(int* version) {
  *version = VERSION;
  return 0;
}

int cuInit(unsigned flags) {
  return fclose(fopen("cuda-started", "w"));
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
