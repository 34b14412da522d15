/* embedded LIBPYTHON CODE: runs the code as an application does that loads Python as a plugin. */
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char** words) {
  void* python = count == 3 ? dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (python == NULL) return 2;
  void (*start)(void) = dlsym(python, "Py_Initialize");
  int (*run)(const char*) = dlsym(python, "PyRun_SimpleString");
  int (*end)(void) = dlsym(python, "Py_FinalizeEx");
  start();
  return run(words[2]) != 0 || end() != 0;
}
