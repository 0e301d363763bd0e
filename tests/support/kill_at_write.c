// Preloaded, it kills a program just before the write to a file that KILL_AT_WRITE counts.
// KILL_WITH may give another signal's number.

#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void count(int file) {
  static _Atomic int writes = 0;
  if (file > STDERR_FILENO && ++writes == atoi(getenv("KILL_AT_WRITE"))) 
    kill(getpid(), getenv("KILL_WITH") ? atoi(getenv("KILL_WITH")) : SIGKILL);
}

ssize_t write(int file, const void* bytes, size_t size) {
  count(file);
  return syscall(SYS_write, file, bytes, size);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  count(file);
  return syscall(SYS_pwrite64, file, bytes, size, offset);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return pwrite(file, bytes, size, offset);
}
