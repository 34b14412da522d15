#include <fstream>
#include <iostream>

#include "parts.h"
#include "runtime/context.h"
#include "stream/stream.h"

namespace ferryblas::bench {
namespace {

// With ones in both operands, every result is known exactly.
void call_and_check(const std::string& routine, Index n, std::vector<runtime::Span>& timeline) {
  const std::vector<double> a(n * n, 1);
  const std::vector<double> b(n * n, 1);
  std::vector<double> c(n * n);
  Product<double> product{
      1, {a.data(), n, n, 1, n}, {b.data(), n, n, 1, n}, 0, {c.data(), n, n, 1, n}};
  if (routine == "dsyrk") {
    product.b = product.a.transposed();
    product.c.band = lower_triangle;
  } else if (routine != "dgemm") {
    product.a.band = lower_triangle;
  }
  if (routine == "dsymm") product.a.structure = Structure::symmetric;
  if (routine == "dtrmm") product.b = product.c;

  for (int call = 0; call < 3; ++call) {  // the first two warm up
    std::fill(c.begin(), c.end(), 1);
    timeline.clear();
    Unfinished<double> unfinished;
    routine == "dtrsm" ? stream::run(Solve<double>{1, product.a, product.c}, unfinished)
                       : stream::run(product, unfinished);
    for (Index j = 0; j < n; ++j) {
      if (product.c(n - 1, j) != static_cast<double>(routine == "dtrsm" ? 0 : n))
        throw Error("the result is wrong");
    }
  }
}

}  // namespace

void write_trace(const std::string& routine, Index order, const std::string& path) {
  runtime::Context& context = runtime::Context::serving(Type::d);
  std::vector<runtime::Span> timeline;
  context.retune(context.tuning(), &timeline);
  call_and_check(routine, order, timeline);
  context.retune(context.tuning());

  std::ranges::sort(timeline, {}, &runtime::Span::start);
  const auto microseconds = [](auto time) {
    return std::chrono::duration<double, std::micro>(time).count();
  };
  std::map<std::string, std::size_t> tracks;
  std::map<std::string, double> busy;
  double total = 0;
  std::ofstream file(path);
  file << std::fixed << "[\n";
  for (const auto& [track, name, start, end] : timeline) {
    file << R"({"ph":"X","pid":1,"tid":)" << tracks.emplace(track, tracks.size() + 1).first->second
         << R"(,"name":")" << name << R"(","ts":)" << microseconds(start - timeline.front().start)
         << R"(,"dur":)" << microseconds(end - start) << "},\n";
    busy[name] += microseconds(end - start);
    total = std::max(total, microseconds(end - timeline.front().start));
  }
  for (const auto& [track, id] : tracks) {
    file << R"({"ph":"M","pid":1,"tid":)" << id << R"(,"name":"thread_name","args":{"name":")"
         << track << "\"}},\n";
  }
  file << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":")" << routine << "\"}}\n]\n";
  if (!file.flush()) throw Error("cannot write " + path);

  std::cout << routine << ' ' << order << " on " << context.device().description().name << ": "
            << total / 1e3 << " ms. Busy milliseconds, summed over threads and queues:\n";
  for (const auto& [name, time] : busy) std::cout << "  " << name << ' ' << time / 1e3 << '\n';
}

}  // namespace ferryblas::bench
