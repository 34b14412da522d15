/* load LIBRARY: three times over, loads a build of constructor.c, calls it, and unloads it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen(argv[argc - 1], RTLD_NOW);
    if (library == NULL) return puts(dlerror());
    ((void (*)(void))dlsym(library, "call"))();
    dlclose(library);
  }
  return 0;
}
