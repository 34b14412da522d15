// Products in pinned memory, under failures and from many threads. Only NVIDIA's cards make them by
// default, so the scenarios cannot reach them on a CPU.
#include <future>

#include "ferryblas_error.h"
#include "stream/on_device.h"
#include "support/shim.h"

namespace ferryblas::stream {
namespace {

// Its beta shows if any part is done twice.
Product<double> fresh_product(Operands<double>& make, Index rows) {
  return {2, make.dense(rows, 24), make.dense(24, 70), -3, make.dense(rows, 70)};
}

TEST_CASE("a product in pinned memory that fails leaves exactly the rest to do") {
  if (!can_work_in_place(Context::serving(Type::d))) return;
  const FineGrained tuning("256M", 8192);
  const Index rows = GENERATE(40, 900);  // on one queue, and on one for each lane
  Operands<double> make;
  run_on_device<double>(fresh_product(make, rows));
  const auto objects = shim::live_objects();

  int failures = 0;
  for (bool has_struck = true; has_struck; failures += has_struck ? 1 : 0) {
    const Product<double> product = fresh_product(make, rows);
    const auto wanted = expected(product);
    Unfinished<double> rest;
    std::vector<std::string> calls;
    bool has_thrown = false;
    try {
      const shim::Intercept hook([&](std::string_view call) {
        calls.emplace_back(call);
        return std::ssize(calls) == failures + 1 ? shim::out_of_resources : 0;
      });
      run(product, rest);
    } catch (const Error&) {
      has_thrown = true;
    }
    CAPTURE(rows, calls);
    has_struck = std::ssize(calls) > failures;
    REQUIRE(has_thrown == has_struck);
    REQUIRE(std::ranges::count(calls, "clEnqueueReadBuffer") == 0);
    for (const auto& part : rest) run_on_device<double>(std::get<Product<double>>(part));
    REQUIRE((all_of(product.c) == wanted));
  }
  CHECK(failures >= 9);  // three launches, each with its arguments and its command
  CHECK(shim::live_objects() == objects);
}

TEST_CASE("products in pinned memory from many threads keep to their own memory") {
  if (!can_work_in_place(Context::serving(Type::d))) return;
  const FineGrained tuning("1G", 8192);
  Operands<double> make;
  constexpr int threads = 8, calls_each = 12;
  std::vector<Product<double>> products;
  std::array<std::vector<double>, std::size_t{threads} * calls_each> wanted;
  for (int i = 0; i < std::ssize(wanted); ++i)
    wanted[i] = expected(products.emplace_back(fresh_product(make, 40 + 9 * i)));

  std::atomic<int> downloads = 0;
  const shim::Intercept hook([&](std::string_view call) {
    downloads += call.starts_with("clEnqueueRead") ? 1 : 0;
    return 0;
  });
  run_on_device<double>(fresh_product(make, 900));
  downloads = 0;  // those of the kernel's first check
  const auto launches = kernel_launches();
  std::array<std::future<void>, threads> callers;
  for (int first = 0; first < threads; ++first) {
    callers[first] = std::async(std::launch::async, [&, first] {
      Unfinished<double> rest;
      for (int i = first; i < std::ssize(products); i += threads) run(products[i], rest);
    });
  }
  for (auto& caller : callers) caller.get();
  CHECK(downloads == 0);
  CHECK(kernel_launches() - launches == 3 * products.size());
  for (std::size_t i = 0; i < products.size(); ++i) REQUIRE((all_of(products[i].c) == wanted[i]));
}

}  // namespace
}  // namespace ferryblas::stream
