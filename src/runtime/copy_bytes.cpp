#include "runtime/copy_bytes.h"

#include <cstdint>
#include <cstring>

#include "core/range.h"

#if defined(__x86_64__)
#include <immintrin.h>

namespace ferryblas::runtime {
namespace {

// Claims a line before it is written, and pushes one that has been from this core's cache to the
// shared one, where the link reads it sooner. A processor ignores a hint that it lacks.
void around_cached_store(const char* line) {
  __asm__ volatile("prefetchw 1024(%0)\n\tcldemote -1024(%0)" : : "r"(line));
}

// A line in one store frees the core's fill buffers sooner, which is worth a tenth.
__attribute__((target("avx512f"))) void copy_lines_at_once(char* to, const char* from, Index bytes,
                                                           Index ahead, Stores stores) {
  for (Index i = 0; i < bytes; i += cache_line) {
    prefetch(from + i, ahead);
    auto* line = reinterpret_cast<__m512i*>(to + i);
    const __m512i value = _mm512_loadu_si512(from + i);
    stores == Stores::cached ? _mm512_store_si512(line, value) : _mm512_stream_si512(line, value);
    if (stores == Stores::cached) around_cached_store(to + i);
  }
}

void copy_lines_in_quarters(char* to, const char* from, Index bytes, Index ahead, Stores stores) {
  for (Index i = 0; i < bytes; i += cache_line) {
    prefetch(from + i, ahead);
    for (Index at = i; at < i + cache_line; at += sizeof(__m128i)) {
      auto* quarter = reinterpret_cast<__m128i*>(to + at);
      const __m128i value = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at));
      stores == Stores::cached ? _mm_store_si128(quarter, value) : _mm_stream_si128(quarter, value);
    }
    if (stores == Stores::cached) around_cached_store(to + i);
  }
}

}  // namespace

void copy_bytes(void* to, const void* from, Index bytes, Index ahead, Stores stores) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  const Index to_next_line = -reinterpret_cast<std::intptr_t>(to) & (cache_line - 1);
  const Index head = bytes < 4 * cache_line ? bytes : to_next_line;
  const Index body = round_down(bytes - head, cache_line);
  const auto copy_lines =
      __builtin_cpu_supports("avx512f") ? copy_lines_at_once : copy_lines_in_quarters;
  prefetch(source, ahead);
  std::memcpy(target, source, head);
  copy_lines(target + head, source + head, body, ahead, stores);
  std::memcpy(target + head + body, source + head + body, bytes - head - body);
}

void finish_stores() { _mm_sfence(); }

}  // namespace ferryblas::runtime
#else
void ferryblas::runtime::copy_bytes(void* to, const void* from, Index bytes, Index, Stores) {
  std::memcpy(to, from, bytes);
}
void ferryblas::runtime::finish_stores() {}
#endif
