#include "numpy/hook.h"

#include <utility>

#include "numpy/eig.h"
#include "numpy/linalg.h"
#include "numpy/matmul.h"
#include "stats/named_routine.h"

namespace ferryblas::numpy {
namespace {

template <stats::Name name>
constexpr Hook hook(Gufunc gufunc, Gufunc formerly, std::string_view elements, Type type,
                    bool (*take)(const Loop&), const char* called = name.letters.data()) {
  return {gufunc, formerly, {gufunc.signature, elements}, type,
          take,   called,   name.letters.data(),          stats::routine_named<name>};
}

// numpy.linalg computes in double precision, whatever it is given.
#define LINALG(gufunc, signature, elements, take, real, complex, ...)              \
  hook<real>({gufunc, signature}, {__VA_ARGS__}, elements, Type::d, take<double>), \
      hook<complex>({gufunc, signature}, {__VA_ARGS__}, elements, Type::z, take<Complex128>)

#define MATMUL(T, name, called) \
  hook<name>({"matmul", "(n?,k),(k,m?)->(n?,m?)"}, {}, "TTT", type_of<T>, matmul<T>, called)

// A former name with _m was for wide matrices. Its twin with _n shares its array of loops, and so
// gets ours with it.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): a Hook cannot be moved into a std::array
constinit Hook table[] = {
    MATMUL(float, "smatmul", "sgemm"),
    MATMUL(double, "dmatmul", "dgemm"),
    MATMUL(Complex64, "cmatmul", "cgemm"),
    MATMUL(Complex128, "zmatmul", "zgemm"),
    LINALG("solve", "(m,m),(m,n)->(m,n)", "TTT", solve, "dgesv", "zgesv"),
    LINALG("solve1", "(m,m),(m)->(m)", "TTT", solve, "dgesv", "zgesv"),
    LINALG("inv", "(m,m)->(m,m)", "TT", solve, "dgesv", "zgesv"),
    LINALG("det", "(m,m)->()", "TT", det, "dgetrf", "zgetrf"),
    LINALG("slogdet", "(m,m)->(),()", "TTR", det, "dgetrf", "zgetrf"),
    LINALG("cholesky_lo", "(m,m)->(m,m)", "TT", cholesky, "dpotrf", "zpotrf"),
    LINALG("cholesky_up", "(m,m)->(m,m)", "TT", cholesky, "dpotrf", "zpotrf"),
    LINALG("eigh_lo", "(m,m)->(m),(m,m)", "TRT", eigh, "dsyevd", "zheevd"),
    LINALG("eigh_up", "(m,m)->(m),(m,m)", "TRT", eigh, "dsyevd", "zheevd"),
    LINALG("eigvalsh_lo", "(m,m)->(m)", "TR", eigh, "dsyevd", "zheevd"),
    LINALG("eigvalsh_up", "(m,m)->(m)", "TR", eigh, "dsyevd", "zheevd"),
    LINALG("eig", "(m,m)->(m),(m,m)", "TCC", eig, "dgeev", "zgeev"),
    LINALG("eigvals", "(m,m)->(m)", "TC", eig, "dgeev", "zgeev"),
    LINALG("svd", "(m,n)->(p)", "TR", svd, "dgesdd", "zgesdd", "svd_m", "(m,n)->(m)"),
    LINALG("svd_s", "(m,n)->(m,p),(p),(p,n)", "TTRT", svd, "dgesdd", "zgesdd", "svd_m_s",
           "(m,n)->(m,m),(m),(m,n)"),
    LINALG("svd_f", "(m,n)->(m,m),(p),(n,n)", "TTRT", svd, "dgesdd", "zgesdd", "svd_m_f",
           "(m,n)->(m,m),(m),(n,n)"),
    LINALG("qr_r_raw", "(m,n)->(p)", "WT", qr_reflectors, "dgeqrf", "zgeqrf", "qr_r_raw_m",
           "(m,n)->(m)"),
    LINALG("qr_reduced", "(m,n),(k)->(m,k)", "TTT", qr_factor, "dorgqr", "zungqr"),
    LINALG("qr_complete", "(m,n),(n)->(m,m)", "TTT", qr_factor, "dorgqr", "zungqr"),
    LINALG("lstsq", "(m,n),(m,nrhs),()->(n,nrhs),(nrhs),(),(p)", "TTRTRiR", lstsq, "dgelsd",
           "zgelsd", "lstsq_m", "(m,n),(m,nrhs),()->(n,nrhs),(nrhs),(),(m)"),
};
#undef LINALG
#undef MATMUL

template <std::size_t row>
void enter(char** arguments, const Index* dimensions, const Index* steps, void* data) {
  const Hook& hook = table[row];
  const Loop loop(hook, arguments, dimensions, steps, data);
  if (!hook.take(loop)) loop.leave_to_numpy();
}

template <std::size_t... rows>
constexpr auto entries(std::index_sequence<rows...> /*all*/) {
  return std::array<LoopFunction, sizeof...(rows)>{enter<rows>...};
}

}  // namespace

std::span<Hook> hooks() { return table; }

LoopFunction entry_of(const Hook& hook) {
  return entries(std::make_index_sequence<std::extent_v<decltype(table)>>{})[&hook - table];
}

}  // namespace ferryblas::numpy
