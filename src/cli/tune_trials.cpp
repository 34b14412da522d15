#include "cli/tune_trials.h"

#include <unistd.h>

#include <cmath>
#include <numeric>
#include <random>

#include "resident/choice.h"
#include "resident/integer_multiplier.h"
#include "resident/self_check.h"
#include "stream/measure.h"
#include "stream/product.h"

namespace ferryblas::cli {
namespace {

using tuning::KernelShape;
using tuning::Tuning;

double operations(Index order) { return 2 * static_cast<double>(order * order * order); }

// The largest power of two whose product is short enough to time again and again.
Index order_for(double rate, Index most) {
  Index order = 256;
  while (2 * order <= most && operations(2 * order) < 0.06 * rate) order *= 2;
  return order;
}

// Doubles or halves each field, and then trades between each two of the first `traded`.
template <class Record>
std::vector<Record> steps_from(const Record& centre, const std::vector<Index Record::*>& fields,
                               std::size_t traded) {
  std::vector<Record> steps;
  for (const auto field : fields) {
    steps.emplace_back(centre).*field *= 2;
    steps.emplace_back(centre).*field /= 2;
  }
  for (std::size_t grown = 0; grown < traded; ++grown) {
    for (std::size_t shrunk = 0; shrunk < traded; ++shrunk) {
      if (grown == shrunk) continue;
      steps.emplace_back(centre).*fields[grown] *= 2;
      steps.back().*fields[shrunk] /= 2;
    }
  }
  return steps;
}

std::vector<Tuning> runnable(std::vector<Tuning> tunings, const device::Description& device) {
  std::erase_if(tunings,
                [&](const Tuning& tuning) { return objection(tuning, device).has_value(); });
  return tunings;
}

bool is_exact(runtime::Context& context, const resident::Multiplier& multiplier) {
  runtime::Job job(context);
  return multiplies_exactly(job, multiplier);
}

// Square products of small whole numbers, which are exact in any order of summation.
template <class T>
class PipelineTrial {
 public:
  PipelineTrial(runtime::Context& context, Index order)
      : context_(context), order_(order), a_(order * order), b_(order * order), c_(order * order) {
    std::minstd_rand random;
    for (auto* operand : {&a_, &b_}) {
      for (T& x : *operand) x = static_cast<T>(static_cast<int>(random() % 5) - 2);
    }
  }

  // The geometric mean over three sizes.
  double operator()(const Tuning& tuning) {
    context_.retune(tuning);
    const resident::Multipliers& ways = resident::multipliers_for(context_, type_of<T>);
    double rates = 1;
    for (const Index n : {order_ / 4, order_ / 2, order_}) {
      const Product<T> product{
          1, {a_.data(), n, n, 1, n}, {b_.data(), n, n, 1, n}, 0, {c_.data(), n, n, 1, n}};
      const auto call = [&] {
        runtime::Job job(context_, 3 * n * n * Index{sizeof(T)});
        job.run_to_fit([&] { stream::multiply(job, ways.best_for({n, n, n}), product); });
      };
      std::fill_n(c_.begin(), n * n, T{1});
      call();
      if (times(c_, weights(n)) != expected(n)) throw WrongResult{};
      rates *= operations(n) / resident::best_time(3, call);
    }
    return std::cbrt(rates);
  }

 private:
  using Vector = std::vector<double>;

  static Vector weights(Index n) {
    Vector x(n);
    std::iota(x.begin(), x.end(), 1);
    return x;
  }

  static Vector times(const std::vector<T>& matrix, const Vector& x) {
    Vector y(x.size());
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (std::size_t i = 0; i < x.size(); ++i) y[i] += matrix[i + j * x.size()] * x[j];
    }
    return y;
  }

  const Vector& expected(Index n) {
    Vector& known = expected_[n];
    if (known.empty()) known = times(a_, times(b_, weights(n)));
    return known;
  }

  runtime::Context& context_;
  Index order_;
  std::vector<T> a_, b_, c_;
  std::map<Index, Vector> expected_;
};

}  // namespace

std::vector<Tuning> with_other_kernel(const Tuning& tuning, Type type,
                                      const device::Description& device) {
  const KernelShape& centre = tuning.kernel(type);
  auto shapes = steps_from(
      centre,
      {&KernelShape::group_m, &KernelShape::group_n, &KernelShape::columns, &KernelShape::vectors,
       &KernelShape::width, &KernelShape::step, &KernelShape::swath},
      5);
  shapes.emplace_back(centre).staged = 1 - centre.staged;
  std::vector<Tuning> tunings;
  for (const KernelShape& shape : shapes) {
    // More sums than any device has registers for would only take long to compile.
    if (shape.width * shape.vectors * shape.columns * size_of(type) <= 2048)
      tunings.emplace_back(tuning).kernel(type) = shape;
  }
  return runnable(tunings, device);
}

std::vector<Tuning> with_other_pipeline(const Tuning& tuning, const device::Description& device) {
  auto tunings = steps_from(tuning,
                            {&Tuning::ring_kib, &Tuning::chunk_kib, &Tuning::panels,
                             &Tuning::narrowest_panel, &Tuning::piece_kib},
                            0);
  tunings.insert(tunings.begin(), tuning)->cached_stores = 1 - tuning.cached_stores;
  return runnable(tunings, device);
}

double KernelTrial::operator()(const KernelShape& shape) {
  const auto multiplier_of = [&](Type type) {
    return resident::FloatingMultiplier({context_.device(), type, shape});
  };
  const double rate = rate_of(multiplier_of(type_));
  // The complex type shares the shape. Only a contender is worth that second build.
  if (rate > 0.8 * best_ &&
      !is_exact(context_, multiplier_of(type_ == Type::s ? Type::c : Type::z)))
    throw WrongResult{};
  best_ = std::max(best_, rate);
  return rate;
}

double KernelTrial::operator()(const KernelShape& shape, const tuning::IntegerKernel& kernel) {
  return rate_of(resident::IntegerMultiplier({context_.device(), type_, shape}, kernel));
}

double KernelTrial::rate_of(const resident::Multiplier& multiplier) {
  if (!is_exact(context_, multiplier)) throw WrongResult{};
  if (order_ == 0) {
    const Index largest = 2 * resident::largest_timed_order(context_.device().description());
    order_ = order_for(multiply_rate(multiplier, telling_order(multiplier)), largest);
  }
  return multiply_rate(multiplier, order_);
}

std::function<double(const Tuning&)> pipeline_trial(runtime::Context& context, Type type,
                                                    double rate) {
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const Index order = order_for(rate, std::min<Index>(8192, std::lround(std::sqrt(memory / 200))));
  if (type == Type::s) return PipelineTrial<float>(context, order);
  return PipelineTrial<double>(context, order);
}

}  // namespace ferryblas::cli
