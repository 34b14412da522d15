#include <dlfcn.h>

#include <cstdio>
#include <random>

#include "device/opencl.h"
#include "parts.h"
#include "stream/measure.h"

namespace ferryblas::bench {
namespace {

// CLBlast is optional, so it is looked up at run time. 0 if it is absent.
template <class T>
double clblast_rate(const device::Device& device, Index order) {
  using Gemm = int (*)(int, int, int, std::size_t, std::size_t, std::size_t, T, cl_mem, std::size_t,
                       std::size_t, cl_mem, std::size_t, std::size_t, T, cl_mem, std::size_t,
                       std::size_t, cl_command_queue*, cl_event*);
  void* library = dlopen("libclblast.so.1", RTLD_NOW);
  if (library == nullptr) return 0;
  const auto gemm =
      reinterpret_cast<Gemm>(dlsym(library, sizeof(T) == 4 ? "CLBlastSgemm" : "CLBlastDgemm"));

  std::vector<T> a(order * order);
  std::minstd_rand random;
  for (T& x : a) x = static_cast<T>(static_cast<int>(random() % 2001) - 1000) / 1000;
  const device::Queue queue(device);
  const auto bytes = std::as_bytes(std::span(a));
  const device::Buffer operand = queue.allocate(std::ssize(bytes));
  const device::Buffer result = queue.allocate(std::ssize(bytes));
  queue.write({operand.get(), {0, std::ssize(bytes)}}, a.data()).wait();
  queue.write({result.get(), {0, std::ssize(bytes)}}, a.data()).wait();

  // With b transposed its kernel takes the operands as they are, so it does no packing either.
  constexpr int column_major = 102;
  constexpr int plain = 111;
  constexpr int transposed = 112;
  const double seconds = resident::best_time(4, [&] {
    cl_command_queue handle = queue.get();
    device::check(gemm(column_major, plain, transposed, order, order, order, 1, operand.get(), 0,
                       order, operand.get(), 0, order, 0, result.get(), 0, order, &handle, nullptr),
                  "CLBlast's gemm");
    queue.settle();
  });

  std::vector<T> first_column(order);
  queue.read({result.get(), {0, order * Index{sizeof(T)}}}, first_column.data()).wait();
  for (Index i = 0; i < order; i += 61) {
    double exact = 0;
    for (Index k = 0; k < order; ++k) exact += double{a[i + k * order]} * a[k * order];
    if (!(std::abs(first_column[i] - exact) < 0.1)) throw Error("CLBlast gave a wrong result");
  }
  return 2 * static_cast<double>(order * order * order) / seconds;
}

template <class T>
void compare(Index order) {
  runtime::Context& context = runtime::Context::serving(type_of<T>);
  const auto rate = [&](const tuning::KernelShape& shape) {
    return multiply_rate(resident::FloatingMultiplier({context.device(), type_of<T>, shape}),
                         order);
  };
  tuning::KernelShape shape = context.tuning().kernel(type_of<T>);
  const double tensor = shape.tensor != 0 ? rate(shape) : 0;
  shape.tensor = 0;
  std::printf("| %cgemm %td |", letter(type_of<T>), order);
  for (const double each : {tensor, rate(shape), clblast_rate<T>(context.device(), order)}) {
    each > 0 ? std::printf(" %.1f |", each / 1e9) : std::printf(" |");
  }
  std::printf("\n");
}

}  // namespace

void compare_kernels(const std::vector<Index>& orders) {
  std::printf(
      "%s, GFLOP/s\n\n| Product | Tensor cores | Portable | CLBlast |\n| --- | ---: | ---: | ---: "
      "|\n",
      runtime::Context::serving(Type::d).device().description().name.c_str());
  for (const Index order : orders) {
    compare<double>(order);
    compare<float>(order);
  }
}

}  // namespace ferryblas::bench
