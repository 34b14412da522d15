// The level-3 pipelines on whole numbers, where every order of summation gives the same bits.
#include <sys/mman.h>
#include <unistd.h>

#include <future>
#include <random>

#include "on_device.h"
#include "resident/self_check.h"
#include "runtime/fresh_pages.h"
#include "stream/blocking.h"
#include "stream/stream.h"
#include "support/catch.h"

namespace ferryblas::stream {
namespace {

using resident::FloatingMultiplier;
using runtime::Copier;
using runtime::page;

template <class T>
Product<T> some_product(Operands<T>& make, int kind) {
  const Index m = make.size();
  const Index n = kind >= 5 ? m : make.size();
  const Index k = kind >= 1 && kind <= 4 ? m : make.size();
  Product<T> p{2, make.dense(m, k).conjugated_if(make.toss()), make.dense(k, n),
               make.toss() ? T{0} : T{-3}, make.dense(m, n)};
  if (kind >= 1 && kind <= 4) p.a = make.triangle(m, static_cast<Structure>(kind - 1));
  if (kind == 1 || kind == 2) {
    p.b = p.c;
    p.beta = 0;
  }
  if (kind >= 5) p.c = make.triangle(m, Structure::general);
  if (kind == 6) p.b = p.a.transposed();
  if (kind == 7) {
    p.alpha2 = -1;
    p.a2 = p.b.transposed();
    p.b2 = p.a.transposed();
  }
  return make.toss() ? p : p.transposed();
}

TEMPLATE_TEST_CASE("products are exact however they are cut", "", float, double, Complex64,
                   Complex128) {
  const FineGrained tuning(GENERATE("1M", "3M", "48M"));
  Operands<TestType> make;
  for (int round = 0; round < 32; ++round) {
    const Product<TestType> product = some_product(make, round % 8);
    CAPTURE(round, settings().device_memory, product.c.rows, product.c.cols, product.a.cols);
    const auto wanted = expected(product);
    run_on_device<TestType>(product);
    REQUIRE((all_of(product.c) == wanted));
  }
}

TEMPLATE_TEST_CASE("products in pinned memory are exact, in one launch for each operand", "", float,
                   double, Complex64, Complex128) {
  Context& context = Context::serving(type_of<TestType>);
  const bool is_possible = can_work_in_place(context);
  const FineGrained tuning("256M", is_possible ? 32768 : 0);
  const auto is_in_place = [&](const Product<TestType>& product) {
    Job job(context);
    const Multiplier& multiplier = multiplier_for(job, type_of<TestType>, {1, 1, 1});
    return Blocking::of(job, multiplier, product).is_in_place;
  };
  const bool from_integers = is_double(type_of<TestType>) && GENERATE(false, true);
  const SettingHeld way("double", from_integers ? "integer" : "native");
  Operands<TestType> make;
  for (int round = 0; round < (from_integers ? 10 : 40); ++round) {
    const int kind = std::array{0, 3, 4, 5, 7}[round % 5];
    const Product<TestType> product = some_product(make, kind);
    CAPTURE(round, product.c.rows, product.c.cols, product.a.cols);
    const auto wanted = expected(product);
    const auto before = kernel_launches();
    run_on_device<TestType>(product);
    REQUIRE((all_of(product.c) == wanted));
    REQUIRE(is_in_place(product) == is_possible);
    if (is_possible && !from_integers)
      CHECK(kernel_launches() - before == (product.has_second_term() ? 5 : 3));
  }
}

TEMPLATE_TEST_CASE("solves undo products however they are cut", "", float, double, Complex64,
                   Complex128) {
  const FineGrained tuning(GENERATE("1M", "48M"));
  Operands<TestType> make;
  for (int round = 0; round < 12; ++round) {
    const Matrix<TestType> a = make.triangle(make.size() + Index{40} * round,
                                             make.toss() ? Structure::unit : Structure::general);
    for (Index i = 0; i < a.rows; ++i) *a.address(i, i) = -2;
    const Matrix<TestType> b = make.dense(a.rows, make.size());
    CAPTURE(round, settings().device_memory, b.rows, b.cols);
    auto wanted = all_of(b);
    for (auto& x : wanted) x *= 3;
    run_on_device<TestType>(Product<TestType>{1, a, b, 0, b});
    run_on_device<TestType>(Solve<TestType>{3, a, b});
    REQUIRE((all_of(b) == wanted));
  }
}

TEST_CASE("a product that starts with a shallow slab is exact") {
  const FineGrained tuning(GENERATE("1M", "48M"));
  Operands<double> make;
  const Product<double> product{2, make.dense(270, 301), make.dense(301, 259), -3,
                                make.dense(270, 259)};
  const auto wanted = expected(product);
  run_on_device<double>(product);
  REQUIRE((all_of(product.c) == wanted));
}

TEST_CASE("calls of middling size go on while others hold the device") {
  const FineGrained tuning("512M");
  Operands<double> make;
  const Product<double> product{2, make.dense(370, 301), make.dense(301, 459), -3,
                                make.dense(370, 459)};
  const auto wanted = expected(product);
  std::future<void> call;
  {
    const Job long_call(Context::serving(Type::d));
    call = std::async(std::launch::async, [&] {
      Unfinished<double> unfinished;
      run(product, unfinished);
    });
    CHECK(call.wait_for(std::chrono::minutes(2)) == std::future_status::ready);
  }
  call.get();
  REQUIRE((all_of(product.c) == wanted));
}

TEMPLATE_TEST_CASE("a call gives the same bits whatever other threads are doing", "", double,
                   Complex64) {
  using T = TestType;
  const SettingHeld memory("device_memory", "512M");
  std::vector<T> numbers(400'000);
  std::minstd_rand random;
  for (T& x : numbers) x = static_cast<Real<T>>(random() % 1000) / 997;
  const auto view = [&](Index rows, Index cols) {
    return Matrix<const T>{numbers.data(), rows, cols, 1, rows};
  };
  const auto results = [&] {
    std::vector<T> c(5000);
    Unfinished<T> unfinished;
    run(Product<T>{1, view(60, 4000), view(60, 4000).transposed(), 0, {c.data(), 60, 60, 1, 60}},
        unfinished);
    run(Product<T>{1, view(4000, 100).transposed(), view(4000, 1), 0, {&c[3600], 100, 1}},
        unfinished);
    c.back() = static_cast<Real<T>>(
        run(Reduction<T>{Fold::dot, view(400'000, 1), view(400'000, 1)}).value.real());
    return c;
  };
  const std::vector<T> alone = results();
  for (const Index other_call : {Job::large, Index{0}}) {
    std::future<std::vector<T>> in_company;
    {
      const Job other(Context::serving(type_of<T>), other_call);
      in_company = std::async(std::launch::async, results);
      in_company.wait_for(
          std::chrono::milliseconds(300));  // it may rightly wait for the main channel
    }
    CHECK((in_company.get() == alone));
  }
}

TEST_CASE("no launch is longer than its limit allows") {
  Context& context = Context::serving(Type::d);
  FloatingMultiplier multiplier({context.device(), Type::d, context.tuning().kernel(Type::d)});
  constexpr Index order = 512, depth = 1024, limit = 2 * order * order * depth / 8;
  multiplier.limit_launches(limit);
  CHECK(multiplier.deepest() <= std::max(depth, limit / (Index{2} * 128 * 128)));
  Index launches = 0;
  const Operand a{multiplier.packing().packed(nullptr, Side::left, depth)};
  const Operand b{multiplier.packing().packed(nullptr, Side::right, depth)};
  multiplier.multiply(a, b, Resident<double>{{}, order, order, 1, order}, {depth}, {},
                      [&](const device::Launch&) { ++launches; });
  CHECK(launches == 8);
}

TEST_CASE("a fresh result gets its pages, and keeps its contents") {
  constexpr Index size = Index{8} << 20;
  const Index page_size = sysconf(_SC_PAGESIZE);
  auto* memory = static_cast<std::byte*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, size, MADV_NOHUGEPAGE);
  const auto pages_present = [&] {
    std::vector<unsigned char> status(size / page_size);
    REQUIRE(mincore(memory, size, status.data()) == 0);
    return std::count(status.begin(), status.end(), 1);
  };
  Job job(Context::serving(Type::d), size);
  auto* c = reinterpret_cast<double*>(memory + page_size);
  c[0] = 3;
  fault_in(job.scheduler(), Matrix<double>{c, 1000, 700, 1, 1024});
  CHECK(pages_present() == 1);  // the gaps are not ours
  fault_in(job.scheduler(), Matrix<double>{c, 768, 1024, 1024, 1});
  CHECK(pages_present() == (Index{6} << 20) / page_size);
  CHECK(c[0] == 3);
  munmap(memory, size);
}

TEST_CASE("a device with tensor cores uses them, in every type") {
  for (const Type type : {Type::s, Type::d, Type::c, Type::z}) {
    Context& context = Context::serving(type);
    const Index wanted = tuning::default_tuning(context.device().description()).kernel(type).tensor;
    CHECK(multipliers_for(context, type).floating->name().starts_with("tensor") == (wanted != 0));
  }
}

TEST_CASE("both kinds of store copy any stretches of bytes, and no more") {
  std::vector<unsigned char> from(200'000);
  std::ranges::generate(from, std::minstd_rand());
  const Stores stores = GENERATE(Stores::streaming, Stores::cached);
  for (Index gap = 0; gap < 70; gap += 3) {
    std::vector<unsigned char> to(from.size());
    std::vector<unsigned char> wanted = to;
    {
      Copier copier(stores);
      Index at = gap;
      for (const Index bytes : {0, 1, 255, 256, 257, 320, 1001, 4096, 4161, 40'000, 700, 70'001}) {
        std::copy_n(&from[at + 5], bytes, &wanted[at]);
        copier.copy(&to[at], &from[at + 5], bytes, page);
        at += bytes + gap;
      }
    }
    REQUIRE((to == wanted));
  }
}

TEST_CASE("the kernels that other devices would choose work on this one") {
  const Type type = GENERATE(Type::s, Type::z);
  Context& context = Context::serving(type);
  device::Description other = context.device().description();
  other.is_gpu = true;
  other.shares_host_memory = GENERATE(false, true);
  other.nvidia_architecture = other.shares_host_memory && other.nvidia_architecture >= 80 ? 80 : 0;
  Job job(context);
  CHECK(multiplies_exactly(job, FloatingMultiplier({context.device(), type,
                                                    tuning::default_tuning(other).kernel(type)})));
}

}  // namespace
}  // namespace ferryblas::stream
