#include "libraries.h"

#include <array>
#include <chrono>
#include <memory>
#include <vector>

namespace ferryblas::bench {
namespace {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void expect_zero(int status, const std::string& source) {
  if (status != 0) throw std::runtime_error(source + " answered " + std::to_string(status));
}

// LAPACK's work, rwork and iwork. The first call asks for their lengths.
struct Workspace {
  std::array<std::shared_ptr<Array>, 3> arrays;
  std::array<int, 3> lengths{-1, -1, -1};

  Workspace() {
    for (auto& array : arrays) array = std::make_shared<Array>(sizeof(Complex128));
  }

  void grow_to_answers(const Case& c) {
    const auto answer = [&](const Array& array) {
      return is_double(c.type) ? *array.as<double>() : *array.as<float>() * (1 + 0x1p-22);
    };
    lengths = {static_cast<int>(answer(*arrays[0])), static_cast<int>(answer(*arrays[1])),
               *arrays[2]->as<int>()};
    Index reals = lengths[1];
    Index integers = lengths[2];
    if (c.routine == Routine::gesdd) {  // its query leaves these two out
      reals = (parts(c.type) - 1) * c.rank() * (3 * c.rank() + 2 * std::max(c.m, c.n) + 7);
      integers = 8 * c.rank();
    }
    if (c.routine == Routine::geev) reals = 2 * c.n;
    arrays = {std::make_shared<Array>(lengths[0] * size_of(c.type)),
              std::make_shared<Array>(reals * size_of(c.type) / parts(c.type)),
              std::make_shared<Array>(integers * Index{sizeof(int)})};
  }
};

// Returns the seconds that the routine took.
double run_lapack(void* routine, const Problem& p, const Workspace& space) {
  const int m = static_cast<int>(p.m);
  const int n = static_cast<int>(p.n);
  const int rank = std::min(m, n);
  const int longest = std::max(m, n);
  const int one = 1;
  const float float_rcond = -1;
  const double double_rcond = -1;
  const void* rcond = is_double(p.type) ? static_cast<const void*>(&double_rcond) : &float_rcond;
  int found_rank = 0;
  int info = 0;
  void* const a = p.a.data;
  void* const work = space.arrays[0]->data;
  void* const rwork = space.arrays[1]->data;
  void* const iwork = space.arrays[2]->data;
  const int lwork = space.lengths[0];
  const int lrwork = space.lengths[1];
  const int liwork = space.lengths[2];

  // The lengths of the flags follow the arguments.
  const auto call = [&](auto... arguments) {
    using Length = std::size_t;
    const double start = now();
    reinterpret_cast<void (*)(decltype(arguments)..., int*, Length, Length)>(routine)(arguments...,
                                                                                      &info, 1, 1);
    const double seconds = now() - start;
    expect_zero(info, name_of(p));
    return seconds;
  };
  const bool is_real = parts(p.type) == 1;
  const auto with_scratch = [&](auto... arguments) {
    return is_real ? call(arguments..., work, &lwork, iwork)
                   : call(arguments..., work, &lwork, rwork, iwork);
  };
  switch (p.routine) {
    case Routine::getrf: return call(&m, &n, a, &m, p.pivots.data);
    case Routine::potrf: return call("L", &n, a, &n);
    case Routine::sytrf: return call("L", &n, a, &n, p.pivots.data, work, &lwork);
    case Routine::geqrf: return call(&m, &n, a, &m, p.values.data, work, &lwork);
    case Routine::gelsd:
      return with_scratch(&m, &n, &one, a, &m, p.b.data, &longest, p.values.data, rcond,
                          &found_rank);
    case Routine::syevd:
      return is_real ? call("V", "L", &n, a, &n, p.values.data, work, &lwork, iwork, &liwork)
                     : call("V", "L", &n, a, &n, p.values.data, work, &lwork, rwork, &lrwork, iwork,
                            &liwork);
    case Routine::geev:
      return is_real ? call("N", "V", &n, a, &n, p.values.data,
                            p.values.as<char>() + p.values.bytes / 2, p.vt.data, &one, p.u.data, &n,
                            work, &lwork)
                     : call("N", "V", &n, a, &n, p.values.data, p.vt.data, &one, p.u.data, &n, work,
                            &lwork, rwork);
    default: return with_scratch("S", &m, &n, a, &m, p.values.data, p.u.data, &m, p.vt.data, &rank);
  }
}

struct Cuda {
  Library runtime{"libcudart.so"};
  Library solver{"libcusolver.so"};
  void* handle = nullptr;
  void* options = nullptr;

  Cuda() {
    solve("cusolverDnCreate", &handle);
    solve("cusolverDnCreateParams", &options);
  }

  void run(const std::string& name, auto... arguments) const {
    expect_zero(runtime.call<int>(name, arguments...), name);
  }
  void solve(const std::string& name, auto... arguments) const {
    expect_zero(solver.call<int>(name, arguments...), name);
  }
  void copy(void* to, const void* from, Index bytes) const {
    constexpr int direction_from_pointers = 4;
    if (bytes > 0) run("cudaMemcpy", to, from, bytes, direction_from_pointers);
  }
};

const Cuda& cuda() {
  static const Cuda loaded;
  return loaded;
}

std::shared_ptr<void> on_gpu(Index bytes) {
  void* memory = nullptr;
  cuda().run("cudaMalloc", &memory, std::max<Index>(bytes, 1));
  return {memory, [](void* freed) { cuda().runtime.call("cudaFree", freed); }};
}

// A problem's twin on the GPU.
class Cusolver {
 public:
  explicit Cusolver(const Problem& p) : p_(p), host_{&p.a, &p.u, &p.vt, &p.values, &p.pivots} {
    for (const Array* array : host_) device_.push_back(on_gpu(array->bytes));
    ask_for_workspace();
    device_work_ = on_gpu(device_bytes_);
    host_work_.resize(host_bytes_);
  }

  Timing operator()() {
    const double start = now();
    for_each_large([](const Array& a) { cuda().run("cudaHostRegister", a.data, a.bytes, 0); });
    cuda().copy(device_[0].get(), p_.a.data, p_.a.bytes);
    const double uploaded = now();
    solve();
    cuda().run("cudaDeviceSynchronize");
    const double resident = now() - uploaded;
    for (std::size_t i = p_.has_u() ? 1 : 0; i < host_.size(); ++i) {
      cuda().copy(host_[i]->data, device_[i].get(), host_[i]->bytes);
    }
    for_each_large([](const Array& a) { cuda().run("cudaHostUnregister", a.data); });
    int info = 0;
    cuda().copy(&info, info_.get(), sizeof info);
    expect_zero(info, "cuSOLVER's " + name_of(p_));
    return {now() - start, resident};
  }

 private:
  static constexpr int lower = 0;

  void for_each_large(void (*visit)(const Array&)) const {
    for (const Array* array : {&p_.a, &p_.u, &p_.vt}) {
      if (array->bytes > 0) visit(*array);
    }
  }

  // This routine alone has no generic form.
  std::string sytrf() const {
    return "cusolverDn" + std::string(1, static_cast<char>(std::toupper(letter(p_.type)))) +
           "sytrf";
  }

  void ask_for_workspace() {
    if (p_.routine == Routine::sytrf) {
      const int n = static_cast<int>(p_.n);
      int length = 0;
      cuda().solve(sytrf() + "_bufferSize", cuda().handle, n, device_[0].get(), n, &length);
      device_bytes_ = length * size_of(p_.type);
      return;
    }
    with_operands(
        [&](const std::string& name, auto... operands) {
          cuda().solve(name + "_bufferSize", cuda().handle, cuda().options, operands...,
                       &device_bytes_, &host_bytes_);
        },
        /*is_query=*/true);
  }

  void solve() {
    if (p_.routine == Routine::sytrf) {
      const int n = static_cast<int>(p_.n),
                length = static_cast<int>(device_bytes_ / size_of(p_.type));
      return cuda().solve(sytrf(), cuda().handle, lower, n, device_[0].get(), n, device_[4].get(),
                          device_work_.get(), length, info_.get());
    }
    double perturbation = 0;  // an argument of gesvdp alone
    with_operands(
        [&](const std::string& name, auto... operands) {
          cuda().solve(name, cuda().handle, cuda().options, operands..., device_work_.get(),
                       device_bytes_, host_work_.data(), host_bytes_, info_.get(), &perturbation);
        },
        /*is_query=*/false);
  }

  // Calls `use` with the arguments that a routine shares with its workspace query.
  template <class Use>
  void with_operands(const Use& use, bool is_query) const {
    constexpr int without_vectors = 0;
    constexpr int with_vectors = 1;
    constexpr int economy = 1;
    const int real = is_double(p_.type) ? 1 : 0;  // as cudaDataType numbers them
    const int type = real + (parts(p_.type) == 2 ? 4 : 0);
    const Index m = p_.m;
    const Index n = p_.n;
    void* const a = device_[0].get();
    void* const values = device_[3].get();
    switch (p_.routine) {
      case Routine::getrf:
        return is_query ? use("cusolverDnXgetrf", m, n, type, a, m, type)
                        : use("cusolverDnXgetrf", m, n, type, a, m, device_[4].get(), type);
      case Routine::potrf: return use("cusolverDnXpotrf", lower, n, type, a, n, type);
      case Routine::geqrf: return use("cusolverDnXgeqrf", m, n, type, a, m, type, values, type);
      case Routine::syevd:
        return use("cusolverDnXsyevd", with_vectors, lower, n, type, a, n, real, values, type);
      case Routine::geev:
        return use("cusolverDnXgeev", without_vectors, with_vectors, n, type, a, n, type, values,
                   type, device_[2].get(), n, type, device_[1].get(), n, type);
      default:
        return use("cusolverDnXgesvdp", with_vectors, economy, m, n, type, a, m, real, values, type,
                   device_[1].get(), m, type, device_[2].get(), n, type);
    }
  }

  const Problem& p_;
  std::array<const Array*, 5> host_;
  std::vector<std::shared_ptr<void>> device_;  // in the same order
  std::shared_ptr<void> info_ = on_gpu(sizeof(int));
  std::shared_ptr<void> device_work_;
  std::vector<char> host_work_;
  Index device_bytes_ = 0;
  Index host_bytes_ = 0;
};

}  // namespace

Library::Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

void* Library::find(const std::string& name) const {
  void* function = dlsym(handle_, name.c_str());
  if (function == nullptr) throw std::runtime_error(dlerror());
  return function;
}

std::string name_of(const Case& c) {
  const bool is_heevd = c.routine == Routine::syevd && parts(c.type) == 2;
  return letter(c.type) +
         std::string(is_heevd ? "heevd" : routine_names[static_cast<int>(c.routine)]);
}

Call lapack_call(const Library& lapack, Problem& problem) {
  const std::string symbol = name_of(problem) + '_';
  if (!lapack.has(symbol)) return nullptr;
  void* routine = lapack.find(symbol);
  problem.has_cusolver_formats = false;
  Workspace space;
  if (problem.routine != Routine::getrf && problem.routine != Routine::potrf) {
    run_lapack(routine, problem, space);
    space.grow_to_answers(problem);
  }
  return [routine, &problem, space] { return Timing{run_lapack(routine, problem, space)}; };
}

Call cusolver_call(Problem& problem) {
  if (problem.routine == Routine::gelsd) return nullptr;
  if (problem.routine == Routine::geev && !cuda().solver.has("cusolverDnXgeev")) return nullptr;
  problem.has_cusolver_formats = true;
  return Cusolver(problem);
}

std::string cusolver_version() {
  int version = 0;
  cuda().solve("cusolverGetVersion", &version);
  return std::to_string(version);
}

}  // namespace ferryblas::bench
