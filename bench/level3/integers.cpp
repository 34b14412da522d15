// dgemm on device matrices, packing included: from integers by each kernel, in floating point, and
// by cuBLAS's own emulation.
#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <random>

#include "parts.h"
#include "resident/blas.h"
#include "resident/integer_multiplier.h"
#include "resident/timing.h"

namespace ferryblas::bench {
namespace {

using resident::Multiplier;

// c = a b', where a and b are both order x depth.
struct Problem {
  Index order;
  Index depth;
  std::vector<double> a;
  std::vector<double> b;

  // With `is_graded`, a's columns fall by a factor of 2^400 and b's rise by it, which no fixed
  // number of bits can follow.
  Problem(Index order, Index depth, bool is_graded)
      : order(order), depth(depth), a(order * depth), b(order * depth) {
    std::mt19937_64 random;
    std::normal_distribution<double> normal;
    for (Index k = 0; k < depth; ++k) {
      const double scale = std::ldexp(1, is_graded ? static_cast<int>(400 * k / depth) : 0);
      std::generate_n(&a[k * order], order, [&] { return normal(random) / scale; });
      std::generate_n(&b[k * order], order, [&] { return normal(random) * scale; });
    }
  }

  double operations() const { return 2 * static_cast<double>(order * order * depth); }

  // Holds a sample of the column to the bound that we promise.
  void check_last_column(const std::vector<double>& column) const {
    for (Index i = order - 1; i >= 0; i -= 61) {
      long double exact = 0, size = 0;
      for (Index k = 0; k < depth; ++k) {
        const long double term =
            static_cast<long double>(a[i + k * order]) * b[order - 1 + k * order];
        exact += term;
        size += std::abs(term);
      }
      if (!(std::abs(column[i] - exact) <= (std::sqrt(depth) + 2) * 0x1p-53 * size))
        throw Error("a result is wrong");
    }
  }
};

void print_row(const std::string& way, const Problem& problem, double seconds,
               const std::string& rest) {
  std::printf("| %s | %td | %td | %.2f | %.1f | %s |\n", way.c_str(), problem.order, problem.depth,
              1e3 * seconds, problem.operations() / seconds / 1e12, rest.c_str());
  std::fflush(stdout);
}

void time_ours(const std::string& way, const Multiplier& multiplier, const Problem& problem) {
  runtime::Context& context = runtime::Context::serving(Type::d);
  const Index n = problem.order;
  const auto best_of = [&](int repeats) {
    runtime::Job job(context);
    double seconds = 0;
    job.run([&] {
      const auto a = job.upload(Matrix<const double>{problem.a.data(), n, problem.depth, 1, n});
      const auto b = job.upload(Matrix<const double>{problem.b.data(), n, problem.depth, 1, n});
      const auto c = job.allocate<double>(n, n);
      resident::fill(job, NAN, NAN, c);
      job.finish();
      seconds = resident::best_time(repeats, [&] {
        resident::gemm<double>(job, multiplier, 1, a, b.transposed(), 0, c);
        job.finish();
      });
      problem.check_last_column(job.read(c.col_block({n - 1, n})));
    });
    return seconds;
  };
  const double seconds = best_of(4);

  std::vector<runtime::Span> timeline;
  context.retune(context.tuning(), &timeline);
  best_of(1);
  context.retune(context.tuning());
  std::map<std::string, double> milliseconds;
  for (const auto& [track, name, start, end] : timeline)
    milliseconds[name] += std::chrono::duration<double, std::milli>(end - start).count();
  std::string rest =
      std::to_string(100 * multiplier.operations_repeated() / multiplier.operations()) + "% |";
  for (const char* kernel :
       {"pack", "split", "multiply_planes", "combine", "recompute", "multiply"}) {
    std::array<char, 32> figure{};
    std::snprintf(figure.data(), figure.size(), " %.2f", milliseconds[kernel]);
    rest += figure.data();
  }
  print_row(way, problem, seconds, rest);
}

// cuBLAS is optional, so it is looked up at run time.
void time_cublas_emulation(const Problem& problem) {
  void* runtime = dlopen("libcudart.so", RTLD_NOW);
  void* blas = dlopen("libcublas.so", RTLD_NOW);
  if (runtime == nullptr || blas == nullptr) return;
  const auto call = []<class... Arguments>(void* library, const char* name,
                                           Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    if (function == nullptr || function(arguments...) != 0)
      throw Error(std::string(name) + " failed");
  };
  int devices = 0;
  reinterpret_cast<int (*)(int*)>(dlsym(runtime, "cudaGetDeviceCount"))(&devices);
  if (devices == 0) return;

  constexpr int fixed_point_math = 8, eager = 2, as_pointers_say = 4, plain = 0, transposed = 1;
  const int n = static_cast<int>(problem.order), k = static_cast<int>(problem.depth);
  void* handle = nullptr;
  call(blas, "cublasCreate_v2", &handle);
  call(blas, "cublasSetMathMode", handle, fixed_point_math);
  call(blas, "cublasSetEmulationStrategy", handle, eager);
  double *a = nullptr, *b = nullptr, *c = nullptr;
  const std::size_t operand_bytes = problem.a.size() * sizeof(double);
  call(runtime, "cudaMalloc", &a, operand_bytes);
  call(runtime, "cudaMalloc", &b, operand_bytes);
  call(runtime, "cudaMalloc", &c, sizeof(double) * n * n);
  call(runtime, "cudaMemcpy", a, problem.a.data(), operand_bytes, as_pointers_say);
  call(runtime, "cudaMemcpy", b, problem.b.data(), operand_bytes, as_pointers_say);
  const double one = 1, zero = 0;
  const double seconds = resident::best_time(4, [&] {
    call(blas, "cublasDgemm_v2", handle, plain, transposed, n, n, k, &one, a, n, b, n, &zero, c, n);
    call(runtime, "cudaDeviceSynchronize");
  });
  std::vector<double> column(n);
  call(runtime, "cudaMemcpy", column.data(), c + problem.order * (n - 1), sizeof(double) * n,
       as_pointers_say);
  problem.check_last_column(column);
  for (double* buffer : {a, b, c}) call(runtime, "cudaFree", buffer);
  call(blas, "cublasDestroy_v2", handle);
  print_row("cuBLAS's emulation", problem, seconds, "|");
}

}  // namespace

void compare_ways(Index order, const std::vector<Index>& depths) {
  runtime::Context& context = runtime::Context::serving(Type::d);
  device::Device& device = context.device();
  const resident::Packing packing(device, Type::d, context.tuning().kernel(Type::d));
  const std::vector kernels = tuning::integer_kernels(device.description());
  std::printf(
      "%s\n\n| Way | Order | Depth | ms | TFLOP/s | Computed again | Its kernels' ms: pack, split, "
      "multiply_planes, combine, recompute, multiply |\n| --- | ---: | ---: | ---: | ---: | ---: | "
      "--- |\n",
      device.description().name.c_str());
  for (const Index depth : depths) {
    const Problem problem(order, depth, false);
    time_ours("Floating point", resident::FloatingMultiplier(packing), problem);
    for (const tuning::IntegerKernel& kernel : kernels)
      time_ours(kernel.name, resident::IntegerMultiplier(packing, kernel), problem);
    time_cublas_emulation(problem);
    time_ours("The first kernel, on graded operands",
              resident::IntegerMultiplier(packing, kernels.front()), Problem(order, depth, true));
  }
}

}  // namespace ferryblas::bench
