/* A library whose constructor and destructor make their first calls from OpenMP's workers, while
 * the loader holds its lock. With LOADER, a program that opens it, calls it and closes it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LOADER
int main(int count, char** words) {
  void* library = dlopen(words[count - 2], atoi(words[count - 1]));
  if (library == NULL) return puts(dlerror());
  ((void (*)(void))dlsym(library, "compute"))();
  return dlclose(library);
}
#else
#include <omp.h>

double ddot_(), dasum_();
void dgemm_();

static const int one = 1, two = 2, four = 4;
static const double a[] = {1, 2, 3, 4}, unit = 1, zero = 0;

__attribute__((constructor)) void compute(void) {
  double sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  if (omp_get_thread_num() > 0) {
    double c[4];
    dgemm_("T", "N", &two, &two, &two, &unit, a, &two, a, &two, &zero, c, &two);
    sum += ddot_(&four, a, &one, c, &one);
  }
  printf("%g\n", sum);
}

__attribute__((destructor)) static void finish(void) {
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 1) printf("%g\n", dasum_(&four, a, &one));
}
#endif
