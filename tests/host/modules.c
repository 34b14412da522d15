/* modules STEP...: opens, calls and closes builds of module.c. A step is a letter and a digit,
 * which names the module: o opens the path in the next word with the flags in the one after, c
 * calls it, and x closes it. At the end, prints on stderr how many calls ferryblas has counted. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <ferryblas.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char** words) {
  void* modules[10];
  const char* paths[10];
  for (int i = 1; i < count; ++i) {
    const char step = words[i][0];
    const int which = words[i][1] - '0';
    if (step == 'o') {
      paths[which] = words[++i];
      modules[which] = dlopen(paths[which], atoi(words[++i]));
      if (modules[which] == NULL) return puts(dlerror());
    } else if (step == 'c') {
      const long two = 2;
      const long one = 1;
      const double x[] = {1, 2};
      double (*dot)(const void*, const double*, const void*) = dlsym(modules[which], "dot");
      printf("%g\n", dot(&two, x, &one));
    } else {
      dlclose(modules[which]);
      puts(dlopen(paths[which], RTLD_LAZY | RTLD_NOLOAD) != NULL ? "stays" : "gone");
    }
  }
  __typeof__(ferryblas_count)* counts = dlsym(RTLD_DEFAULT, "ferryblas_count");
  if (counts != NULL) fprintf(stderr, "%d\n", (int)counts("ddot", FERRYBLAS_ROUTE_HOST).calls);
  return 0;
}
