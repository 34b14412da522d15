/* columns SCENARIO: transposes a matrix as NumPy does, with a strided copy for each column, and
 * checks it. Built with HOST, it is instead a BLAS whose copy takes that many microseconds. */
#define _GNU_SOURCE
#include <assert.h>
#include <cblas.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HOST
_Atomic int host_calls;

#define SLOW(name)                                                                    \
  void name(const int* n, const void* x, const int* incx, void* y, const int* incy) { \
    ++host_calls;                                                                     \
    usleep(HOST);                                                                     \
    ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))(n, x, incx, y, incy);                \
  }
SLOW(scopy_)
SLOW(dcopy_)
SLOW(zcopy_)

int openblas_get_num_threads(void) { return atoi(getenv("HOST_THREADS")); }
#else
extern _Atomic int host_calls;
void scopy_(), dcopy_(), zcopy_();

enum { rows = 2100, row_bytes = 8192, columns = 300 };

/* There and back, with the rows reversed if `direction` is -1. */
static void transpose(void (*copy)(), int size, int direction) {
  char* a = malloc(rows * row_bytes);
  char* back = calloc(rows, row_bytes);
  char* b = malloc((size_t)rows * columns * size);
  for (int i = 0; i < rows * row_bytes / 4; ++i) ((int*)a)[i] = i;
  const int n = rows, one = 1, stride = direction * row_bytes / size;
  for (int j = 0; j < columns; ++j) copy(&n, a + j * size, &stride, b + j * rows * size, &one);
  for (int j = 0; j < columns; ++j) copy(&n, b + j * rows * size, &one, back + j * size, &stride);
  for (int i = 0; i < rows; ++i) {
    const int place = direction > 0 ? i : rows - 1 - i;
    const int last = columns - 1;
    assert(memcmp(b + (last * rows + place) * size, a + i * row_bytes + last * size, size) == 0);
    assert(memcmp(a + i * row_bytes, back + i * row_bytes, columns * size) == 0);
    assert(back[i * row_bytes + columns * size] == 0);
  }
  free(a), free(b), free(back);
}

static void* transpose_doubles(void* unused) {
  transpose(dcopy_, 8, 1);
  return unused;
}

/* Fills the start of a larger mapping. No page past that may be touched, and mremap must still find
 * one mapping. */
static void fill_fresh_memory(void) {
  enum { page = 4096, length = 64 << 20, filled = rows * 2 * columns * 8 };
  char* a = malloc(rows * row_bytes);
  memset(a, 1, rows * row_bytes);
  char* b = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(b, length, MADV_NOHUGEPAGE);
  const int n = rows, one = 1, stride = row_bytes / 8;
  for (int j = 0; j < 2 * columns; ++j) dcopy_(&n, a + j * 8, &stride, b + j * rows * 8, &one);
  static unsigned char is_present[length / page];
  assert(mincore(b, length, is_present) == 0);
  for (int i = filled / page + 1; i < length / page; ++i) assert((is_present[i] & 1) == 0);
  b = mremap(b, length, 2 * length, MREMAP_MAYMOVE);
  assert(b != MAP_FAILED);
  for (int i = 0; i < 2 * filled; ++i) assert(b[i] == (i < filled));
  free(a), munmap(b, 2 * length);
}

static int count_threads(void) {
  DIR* tasks = opendir("/proc/self/task");
  int entries = 0;
  while (readdir(tasks) != NULL) ++entries;
  closedir(tasks);
  return entries - 2;
}

int main(int count, char** words) {
  const char* scenario = words[count - 1];
  if (strcmp(scenario, "types") == 0) {
    transpose(scopy_, 4, 1), transpose(dcopy_, 8, -1), transpose(zcopy_, 16, 1);
  } else if (strcmp(scenario, "fresh") == 0) {
    for (int i = 0; i < 3; ++i) fill_fresh_memory();
  } else if (strcmp(scenario, "overlap") == 0) {
    double* a = calloc(rows + 1, row_bytes);
    const int n = rows, stride = row_bytes / 8;
    for (int j = 0; j < 2 * columns; ++j) dcopy_(&n, a + stride, &stride, a, &stride);
  } else {
    pthread_t others[2];
    for (int i = 0; i < 2; ++i) pthread_create(&others[i], NULL, transpose_doubles, NULL);
    while (host_calls < 20) usleep(100);
    const pid_t child = fork();
    transpose_doubles(NULL);
    if (child == 0) _exit(0);
    int status = -1;
    assert(waitpid(child, &status, 0) == child && status == 0);
    for (int i = 0; i < 2; ++i) pthread_join(others[i], NULL);
  }
  for (int tries = 0; count_threads() > 1; ++tries) assert(tries < 1000 && usleep(10000) == 0);
  printf("%d\n", host_calls);
  return 0;
}
#endif
