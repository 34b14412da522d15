#include "lapack/schur/drivers.h"

#include "lapack/driver.h"
#include "lapack/hessenberg/hessenberg.h"
#include "lapack/qr/qr.h"
#include "lapack/schur/eigenvectors.h"
#include "lapack/schur/schur.h"
#include "lapack/schur/sensitivity.h"

namespace ferryblas::lapack {
namespace {

template <class T>
using Values = std::vector<std::complex<Real<T>>>;

// Of a Schur form that is 2^shift times too large. Outside `active` only its diagonal counts. It
// declines if a pair would seem real by its values, or by its block if the form `is_a_result`.
template <class T>
Values<T> read_values(Job& job, const Resident<T>& form, Range active, int shift,
                      bool is_a_result = true) {
  const Diagonals<T> t(job, form);
  const auto unscaled = [&](double x) { return static_cast<Real<T>>(std::ldexp(x, -shift)); };
  const Eigenvalues found = eigenvalues_of(t, active);
  Values<T> values;
  for (Index k = 0; k < form.rows; ++k) {
    const Complex128 value = active.contains(k) ? found[k - active.begin] : t(k, k);
    values.emplace_back(unscaled(value.real()), unscaled(value.imag()));
    if (!active.contains(k) || !active.contains(k + 1) || abs1(t(k + 1, k)) == 0) continue;
    const double least = std::min(abs1(t(k, k + 1)), abs1(t(k + 1, k)));
    if (unscaled(is_a_result ? least : value.imag()) == 0) device::decline("underflow");
  }
  return values;
}

template <class T>
void tell(const Values<T>& values, Spectrum<T> w) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if constexpr (is_complex<T>) {
      w.values[k] = values[k];
    } else {
      w.values[k] = values[k].real();
      w.imaginary_parts[k] = values[k].imag();
    }
  }
}

// With no host, for a matrix that is not finite or does not converge.
template <class T>
Index tell_no_values(Index n, Spectrum<T> w) {
  constexpr auto nan = std::numeric_limits<Real<T>>::quiet_NaN();
  tell(Values<T>(n, {nan, nan}), w);
  return n;
}

// Brings a balanced matrix to Schur form. z may have no rows.
template <class T>
bool decompose(Job& job, const Resident<T>& a, Range active, const Resident<T>& z,
               bool wants_form) {
  const auto tau = job.allocate<T>(a.rows);
  gehrd(job, a, active, tau.row_block({0, a.rows - 1}));
  if (!z.empty()) orghr(job, a, active, tau, z);
  fill(job, 0, 0, below_hessenberg(a));
  return hseqr<T>({job, a, z.row_block(active.within(z.all_rows())), wants_form}, active);
}

}  // namespace

template <class T>
Index hseqr(const Matrix<T>& host_h, Range active, bool wants_form, Spectrum<T> w,
            const Matrix<T>& host_z, bool is_basis) {
  return on_device<T>([&](Job& job) -> Index {
    const Index n = host_h.rows;
    const auto h = job.allocate<T>(n, n), z = job.allocate<T>(host_z.rows, n);
    job.upload(hessenberg_part(host_h), hessenberg_part(h));
    fill(job, 0, 0, below_hessenberg(h));
    if (is_basis) {
      job.upload(host_z, z);
      decline_unless_finite(job, z);
    } else {
      fill(job, 0, 1, z);
    }
    const int shift = bring_within(job, schur_exponent<T>, h);
    if (!hseqr<T>({job, h, z.row_block(active.within(z.all_rows())), wants_form}, active))
      return tell_no_values(n, w);
    const Values<T> values = read_values(job, h, active, shift);
    shift_exponents(job, -shift, h);
    deliver(job, [&] {
      if (wants_form) job.download(h, host_h);
      download(job, z, host_z);
    });
    tell(values, w);
    return 0;
  });
}

template <class T>
Index gees(const Matrix<T>& host_a, Spectrum<T> w, const Matrix<T>& host_vs) {
  const Index n = host_a.rows;
  Balance<T> balance(n);
  balance.isolate(host_a);
  return on_device<T>([&](Job& job) -> Index {
    const auto t = balance.upload(job, host_a), z = job.allocate<T>(host_vs.rows, n);
    const int shift = bring_within(job, schur_exponent<T>, t);
    if (!decompose(job, t, balance.active, z, true)) return tell_no_values(n, w);
    const Values<T> values = read_values(job, t, t.all_rows(), shift);
    shift_exponents(job, -shift, t);
    const auto vs = job.allocate<T>(z.rows, n);
    if (!z.empty()) gather_rows(job, z, inverse(balance.origins), vs);
    deliver(job, [&] {
      job.download(t, host_a);
      download(job, vs, host_vs);
    });
    tell(values, w);
    return 0;
  });
}

template <class T>
Index trsen(const Matrix<T>& host_t, Integers is_chosen, Spectrum<T> w, const Matrix<T>& host_vs,
            Real<T>* condition_of_mean, Real<T>* separation) {
  std::vector<bool> choice(host_t.rows);
  for (Index k = 0; k < host_t.rows; ++k) choice[k] = is_chosen.get(k) != 0;
  const Index count = std::ranges::count(choice, true);
  return on_device<T>([&](Job& job) -> Index {
    const auto t = job.upload(host_t), vs = job.allocate<T>(host_vs.rows, t.rows);
    upload(job, host_vs, vs);
    const int shift = bring_within(job, schur_exponent<T>, t);
    const bool is_sorted = move_to_top<T>({job, t, vs}, choice);
    const Values<T> values = read_values(job, t, t.all_rows(), shift);
    if (condition_of_mean) *condition_of_mean = is_sorted ? condition_of_cluster(job, t, count) : 0;
    if (separation)
      *separation = is_sorted ? std::ldexp(condition_of_subspace(job, t, count), -shift) : 0;
    // If nothing has moved, the values keep the bits that they have with no condition numbers.
    if (std::is_sorted(choice.rbegin(), choice.rend())) return 0;
    shift_exponents(job, -shift, t);
    deliver(job, [&] {
      job.download(t, host_t);
      download(job, vs, host_vs);
    });
    tell(values, w);
    return is_sorted ? 0 : 1;
  });
}

template <class T>
Index geev(const Matrix<T>& host_a, Spectrum<T> w, const Matrix<T>& host_vl,
           const Matrix<T>& host_vr, const Expertise<T>* expertise) {
  const Index n = host_a.rows, basis_rows = std::max(host_vl.rows, host_vr.rows);
  const bool is_plain = expertise == nullptr;
  const bool wants_form = basis_rows > 0 || (!is_plain && expertise->sense != 'N');
  Balance<T> balance(n);
  if (is_plain || expertise->permutes) balance.isolate(host_a);
  return on_device<T>([&](Job& job) -> Index {
    const auto t = balance.upload(job, host_a), z = job.allocate<T>(basis_rows, n);
    const int shift = bring_within(job, schur_exponent<T>, t);
    if (is_plain || expertise->scales) balance.equilibrate(job, t);
    if (!is_plain) {
      expertise->ilo.set(0, balance.active.begin + 1);
      expertise->ihi.set(0, balance.active.end);
      for (Index k = 0; k < n; ++k) {
        expertise->scale[k] =
            balance.active.contains(k) ? balance.scales[k] : balance.partners[k] + 1;
      }
      *expertise->norm = std::ldexp(one_norm(job, t), -shift);
    }
    if (!decompose(job, t, balance.active, z, wants_form)) return tell_no_values(n, w);
    const Values<T> values = read_values(job, t, balance.active, shift, false);

    const auto vectors = [&](const Matrix<T>& host, Hand hand) {
      return host.empty() ? DeviceMatrix<T>{} : eigenvectors(job, t, z, balance, hand);
    };
    const auto vl = vectors(host_vl, Hand::left), vr = vectors(host_vr, Hand::right);
    if (!is_plain) {
      const EachCondition<T> conditions(job, expertise->host, expertise->sense, t);
      std::ranges::copy(conditions.of_values, expertise->condition_of_values);
      std::ranges::transform(conditions.of_vectors, expertise->condition_of_vectors,
                             [&](Real<T> x) { return std::ldexp(x, -shift); });
      shift_exponents(job, -shift, t);
    }
    deliver(job, [&] {
      download(job, vl, host_vl);
      download(job, vr, host_vr);
      if (!is_plain && wants_form) job.download(t, host_a);
    });
    tell(values, w);
    return 0;
  });
}

#define INSTANTIATE(T)                                                                      \
  template Index hseqr(const Matrix<T>&, Range, bool, Spectrum<T>, const Matrix<T>&, bool); \
  template Index gees(const Matrix<T>&, Spectrum<T>, const Matrix<T>&);                     \
  template Index trsen(const Matrix<T>&, Integers, Spectrum<T>, const Matrix<T>&, Real<T>*, \
                       Real<T>*);                                                           \
  template Index geev(const Matrix<T>&, Spectrum<T>, const Matrix<T>&, const Matrix<T>&,    \
                      const Expertise<T>*);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
