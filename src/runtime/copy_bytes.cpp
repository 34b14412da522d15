#include "runtime/copy_bytes.h"

#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "core/range.h"

#if defined(__x86_64__)
#include <immintrin.h>

namespace ferryblas::runtime {
namespace {

// A line in one store frees the core's fill buffers sooner, which is worth a tenth.
__attribute__((target("avx512f"))) void copy_line_at_once(char* to, const char* from,
                                                          Stores stores) {
  auto* line = reinterpret_cast<__m512i*>(to);
  const __m512i value = _mm512_loadu_si512(from);
  stores == Stores::cached ? _mm512_store_si512(line, value) : _mm512_stream_si512(line, value);
}

void copy_line_in_quarters(char* to, const char* from, Stores stores) {
  for (Index at = 0; at < cache_line; at += sizeof(__m128i)) {
    auto* quarter = reinterpret_cast<__m128i*>(to + at);
    const __m128i value = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at));
    stores == Stores::cached ? _mm_store_si128(quarter, value) : _mm_stream_si128(quarter, value);
  }
}

__attribute__((target("avx512f"), flatten)) void with_avx512(auto loop) { loop(copy_line_at_once); }

// Calls loop(copy_line) with the better of those.
void with_widest_stores(auto loop) {
  __builtin_cpu_supports("avx512f") ? with_avx512(loop) : loop(copy_line_in_quarters);
}

// Claims each line before it is written, and then pushes it from this core's cache to the shared
// one, where the link reads it sooner. A processor ignores a hint that it lacks.
void copy_into_cache(char* to, const char* from, Index bytes, Index ahead) {
  with_widest_stores([=](auto copy_line) {
    for (Index at = 0; at < bytes; at += cache_line) {
      prefetch(from + at, ahead);
      copy_line(to + at, from + at, Stores::cached);
      __asm__ volatile("prefetchw 1024(%0)\n\tcldemote -1024(%0)" : : "r"(to + at));
    }
  });
}

}  // namespace

Copier::~Copier() {
  weave();
  _mm_sfence();
}

void Copier::copy(void* to, const void* from, Index bytes, Index ahead) {
  for (Index at = 0; bytes < page / 2 && at < bytes; at += cache_line) prefetch(from, ahead + at);
  if (bytes < 4 * cache_line) return static_cast<void>(std::memcpy(to, from, bytes));

  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  const Index head = -reinterpret_cast<std::intptr_t>(to) & (cache_line - 1);
  const Range lines{head, head + round_down(bytes - head, cache_line)};
  std::memcpy(target, source, head);
  std::memcpy(target + lines.end, source + lines.end, bytes - lines.end);
  if (stores_ == Stores::cached)
    return copy_into_cache(target + head, source + head, lines.size(), ahead);
  for_each_piece(lines, page, [&](Range piece) {
    strands_[gathered_++] = {target + piece.begin, source + piece.begin, piece.size()};
    if (gathered_ == strands_.size()) weave();
  });
}

// A core's prefetcher runs only so far ahead in one page, but follows many pages at once.
void Copier::weave() {
  constexpr Index turn = 2 * cache_line;
  const auto strands = std::span(strands_).first(std::exchange(gathered_, 0));
  Index longest = 0;
  for (const Strand& strand : strands) longest = std::max(longest, strand.bytes);
  with_widest_stores([=](auto copy_line) {
    for (Index start = 0; start < longest; start += turn) {
      for (const auto [to, from, bytes] : strands) {
        for (Index at = start; at < std::min(start + turn, bytes); at += cache_line) {
          __builtin_prefetch(from + at + 2 * turn);
          copy_line(to + at, from + at, Stores::streaming);
        }
      }
    }
  });
}

}  // namespace ferryblas::runtime
#else
ferryblas::runtime::Copier::~Copier() = default;
void ferryblas::runtime::Copier::copy(void* to, const void* from, Index bytes, Index) {
  std::memcpy(to, from, bytes);
}
#endif
