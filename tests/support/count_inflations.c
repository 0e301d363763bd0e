// Appends a byte to the file $INFLATIONS whenever zlib has expanded a stream.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int inflateEnd(void* stream) {
  const int file = open(getenv("INFLATIONS"), O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (write(file, ".", 1) != 1) abort();
  close(file);
  return ((int (*)(void*))dlsym(RTLD_NEXT, "inflateEnd"))(stream);
}
