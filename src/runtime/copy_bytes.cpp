#include "runtime/copy_bytes.h"

#include <cstdint>
#include <cstring>
#include <span>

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

// A core's prefetcher runs only so far ahead in one page, but follows many pages at once.
template <auto copy_line>
void take_turns(auto strands, Stores stores) {
  constexpr Index turn = 2 * cache_line;
  Index longest = 0;
  for (const auto& strand : strands) longest = std::max(longest, strand.bytes);
  for (Index start = 0; start < longest; start += turn) {
    for (const auto [to, from, bytes] : strands) {
      for (Index at = start; at < std::min(start + turn, bytes); at += cache_line) {
        __builtin_prefetch(from + at + 2 * turn);
        copy_line(to + at, from + at, stores);
        if (stores == Stores::cached) around_cached_store(to + at);
      }
    }
  }
}

__attribute__((target("avx512f"), flatten)) void take_turns_with_avx512(auto strands,
                                                                        Stores stores) {
  take_turns<copy_line_at_once>(strands, stores);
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
  for_each_piece(lines, page, [&](Range piece) {
    strands_[gathered_++] = {target + piece.begin, source + piece.begin, piece.size()};
    if (gathered_ == strands_.size()) weave();
  });
  std::memcpy(target + lines.end, source + lines.end, bytes - lines.end);
}

void Copier::weave() {
  const auto strands = std::span(strands_).first(gathered_);
  __builtin_cpu_supports("avx512f") ? take_turns_with_avx512(strands, stores_)
                                    : take_turns<copy_line_in_quarters>(strands, stores_);
  gathered_ = 0;
}

}  // namespace ferryblas::runtime
#else
ferryblas::runtime::Copier::~Copier() = default;
void ferryblas::runtime::Copier::copy(void* to, const void* from, Index bytes, Index) {
  std::memcpy(to, from, bytes);
}
#endif
