/* The Python package keeps libferryblas.so out of the global scope, so that modules bind as they
 * would without it. This library goes there instead, to do what on_load.cpp does under a preload.
 * It must not depend on libferryblas.so, which would then be global too. */
#include <dlfcn.h>
#include <stddef.h>

void __gmon_start__(void) {
  static void (*note_load)(const void*);
  if (note_load == NULL) {
    note_load =
        dlsym(dlopen("libferryblas.so", RTLD_NOW | RTLD_NOLOAD), "ferryblas_python_note_load");
  }
  note_load(__builtin_return_address(0));
}
