/* The host's dnew, which only answers a query: with 10 for each letter whose length has arrived. */
#include <stddef.h>

void dnew_(char* c1, char* c2, char* c3, char* c4, char* c5, void* select, int* n, double* a,
           int* lda, int* selected, double* work, int* lwork, double* rwork, int* lrwork,
           int* iwork, int* liwork, int* bwork, int* lbwork, int* info, size_t l1, size_t l2,
           size_t l3, size_t l4, size_t l5) {
  *work = 10 * ((l1 == 1) + (l2 == 1) + (l3 == 1) + (l4 == 1) + (l5 == 1));
  *info = *lwork == -1 && *lrwork == -1 && *liwork == -1 && *lbwork == -1 ? 0 : 1;
}
