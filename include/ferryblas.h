/* What ferryblas offers beside the BLAS: its settings, its counters and its device. Any thread may
 * call these at any time, and none of them throws. */
#ifndef FERRYBLAS_H
#define FERRYBLAS_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C89 too */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C++" {
#include "ferryblas_error.h"
}
extern "C" {
#endif

/* Changes a setting: ferryblas_set("mode", "device") does what FERRYBLAS_MODE=device does. A null
 * or empty value restores the default. Returns 0, or -1 after one line on stderr that says what
 * would be accepted. */
int ferryblas_set(const char* name, const char* value);

/* Writes a setting's value as snprintf would, and returns its length, or -1 for an unknown name. */
int ferryblas_get(const char* name, char* value, size_t size);

typedef enum ferryblas_route { FERRYBLAS_ROUTE_HOST, FERRYBLAS_ROUTE_DEVICE } ferryblas_route;

/* Calls that had work to do. Small host calls are timed only while the log is on; the last two
 * fields cover the timed calls. */
typedef struct ferryblas_counts {
  uint64_t calls;
  uint64_t nanoseconds;
  uint64_t operations; /* real additions and multiplications */
} ferryblas_counts;

/* The counts of one routine, such as "dgemm", under all its names; of all routines if null. */
ferryblas_counts ferryblas_count(const char* routine, ferryblas_route taken);

/* How many OpenCL kernels have been launched for calls. */
uint64_t ferryblas_kernel_launches(void);

/* Sets the counts and the kernel launches to zero. */
void ferryblas_reset_counts(void);

/* Pays the cold start now: opens the device, builds level 3 and measures both routes for the
 * types in `types`, such as "d" or "sdcz". Returns 0, or -1 after saying why not on stderr. */
int ferryblas_open_device(const char* types);

/* The name of the device in use, or null while none has been opened. */
const char* ferryblas_device_name(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
