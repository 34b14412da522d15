#include "resident/choice.h"

#include <cstdio>
#include <list>
#include <random>

#include "resident/blas.h"
#include "tuning/contest.h"

namespace ferryblas::resident {
namespace {

template <class T>
std::vector<T> small_whole_numbers(Index count, std::minstd_rand& random) {
  std::vector<T> numbers(count);
  auto* part = reinterpret_cast<Real<T>*>(numbers.data());
  std::generate_n(part, count * parts(type_of<T>),
                  [&] { return static_cast<int>(random() % 63) - 31; });
  return numbers;
}

template <class T>
bool multiplies_exactly(Job& job, const Multiplier& multiplier, T /*type*/) {
  constexpr Index m = 131;
  constexpr Index n = 133;
  constexpr Index k = 53;
  std::minstd_rand random;
  const std::vector<T> a = small_whole_numbers<T>(m * k, random);
  const std::vector<T> b = small_whole_numbers<T>(k * n, random);
  std::vector<T> c;
  job.run([&] {
    const auto product = job.allocate<T>(m, n);
    gemm<T>(job, multiplier, 1, job.upload(Matrix<const T>{a.data(), m, k, 1, m}),
            job.upload(Matrix<const T>{b.data(), k, n, 1, k}), 0, product);
    c = job.read(product);
  });

  for (Index j = 0; j < n; ++j) {
    for (Index l = 0; l < k; ++l) {
      for (Index i = 0; i < m; ++i) c[i + j * m] -= times(a[i + l * m], b[l + j * k]);
    }
  }
  return c == std::vector<T>(m * n);
}

bool tensor_kernel_works(Job& job, Type type, const KernelShape& shape) {
  try {
    return resident::multiplies_exactly(job, Multiplier(job.device(), type, shape));
  } catch (const Error& error) {
    if (!device::is_build_failure(error)) throw;
    std::fprintf(stderr, "ferryblas: %s\n", error.what());
    return false;
  }
}

// The operands are small enough for any job, and the multiplies long enough to hide their launches.
template <class T>
double group_rate(Job& job, const Multiplier& multiplier, T /*type*/) {
  constexpr Index real_depth = 512;
  constexpr Index depth = real_depth / parts(type_of<T>);
  constexpr Index repeats = 16;
  const KernelShape& shape = multiplier.shape();
  const Index rows = shape.tile_m() / parts(type_of<T>);
  const Index bytes = std::max(multiplier.packed_bytes(Side::left, rows, depth),
                               multiplier.packed_bytes(Side::right, shape.tile_n(), depth));
  std::chrono::duration<double> best = std::chrono::hours(1);
  job.run([&] {
    const auto zeros = job.upload(std::vector<float>(bytes / 4));
    const auto c = job.allocate<T>(rows, shape.tile_n());
    const Packed a = multiplier.packed(zeros.data.buffer, Side::left, depth);
    const Packed b = multiplier.packed(zeros.data.buffer, Side::right, depth);
    for (int round = 0; round < 4; ++round) {
      const auto start = std::chrono::steady_clock::now();
      for (Index i = 0; i < repeats; ++i)
        job.launch(multiplier.multiply(a, b, c, {depth}), zeros, c);
      job.finish();
      best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
  });
  return static_cast<double>(2 * repeats * shape.tile_m() * shape.tile_n() * real_depth) /
         best.count();
}

// A profile's choice of the tensor-core kernel has been measured already.
KernelShape checked(Job& job, Type type, KernelShape shape) {
  const device::Description& device = job.device().description();
  if (shape.tensor == 0) return shape;
  if (!tensor_kernel_works(job, type, shape)) {
    std::fprintf(
        stderr,
        "ferryblas: the tensor-core kernel failed its check on %s; using the portable one\n",
        device.name.c_str());
    shape.tensor = 0;
    return shape;
  }
  if (shape != tuning::default_tuning(device).kernel(type)) return shape;
  return tuning::faster_kernel(device, type, shape, [&](const KernelShape& candidate) {
    return resident::group_rate(job, Multiplier(job.device(), type, candidate));
  });
}

// Where the shape's kernel cannot run, that of a device with ever smaller work-groups.
Multiplier runnable(device::Device& device, Type type, KernelShape shape) {
  for (device::Description smaller = device.description();;) {
    Multiplier multiplier(device, type, shape);
    if (shape.items() == 1 || multiplier.can_run()) return multiplier;
    smaller.largest_group = shape.items() / 2;
    shape = tuning::default_tuning(smaller).kernel(type);
  }
}

struct Choice {
  const device::Device* device;
  Type type;
  KernelShape wanted;
  std::mutex mutex;
  std::optional<Multiplier> multiplier;
};

Choice& choice_for(const device::Device& device, Type type, const KernelShape& wanted) {
  static constinit std::mutex mutex;
  static auto& choices = *new std::list<Choice>;
  const std::lock_guard lock(mutex);
  for (Choice& choice : choices) {
    if (choice.device == &device && choice.type == type && choice.wanted == wanted) return choice;
  }
  Choice& choice = choices.emplace_back();
  std::tie(choice.device, choice.type, choice.wanted) = std::tuple(&device, type, wanted);
  return choice;
}

}  // namespace

const Multiplier& multiplier_for(Job& job, Type type) {
  const KernelShape shape = job.tuning().kernel(type);
  Choice& choice = choice_for(job.device(), type, shape);
  const std::lock_guard lock(choice.mutex);
  if (choice.multiplier) return *choice.multiplier;
  return choice.multiplier.emplace(runnable(job.device(), type, checked(job, type, shape)));
}

bool multiplies_exactly(Job& job, const Multiplier& multiplier) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return multiplies_exactly(job, multiplier, zero); });
}

double group_rate(Job& job, const Multiplier& multiplier) {
  return with_type(multiplier.type(), [&](auto zero) { return group_rate(job, multiplier, zero); });
}

}  // namespace ferryblas::resident
