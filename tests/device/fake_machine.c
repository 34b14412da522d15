/* Preloaded, it shows the library the folder FAKE_ROOT as the machine's /dev, /proc and /sys. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int glob(const char* pattern, int flags, int (*on_error)(const char*, int), glob_t* found) {
  __typeof__(glob)* real = dlsym(RTLD_NEXT, "glob");
  char moved[4096];
  snprintf(moved, sizeof moved, "%s%s", getenv("FAKE_ROOT"), pattern);
  return real(moved, flags, on_error, found);
}
