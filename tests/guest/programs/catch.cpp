// Catches the error of a call that has no route, and lets one from its own xerbla_ pass through us.
#include <cstdio>

#include "cblas.h"

extern "C" void xerbla_(const char*, const int* position, std::size_t) { throw *position; }

template <class Caught>
void catch_as() {
  const double x = 1;
  try {
    cblas_ddot(1, &x, 1, &x, 1);
  } catch (const Caught& error) {
    std::printf("%.10s, %d in flight\n", error.what(), std::uncaught_exceptions());
  }
}

extern "C" void dger_(const int*, const int*, const double*, const double*, const int*,
                      const double*, const int*, double*, const int*);

int main() {
  try {
    const int bad = -1;
    double x = 1;
    dger_(&bad, &bad, &x, &x, &bad, &x, &bad, &x, &bad);
  } catch (int position) {
    std::printf("argument %d\n", position);
  }
  catch_as<ferryblas::Error>();
  catch_as<std::exception>();
}
