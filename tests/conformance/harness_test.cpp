// Shows that the checks can fail, on routines that are wrong on purpose. The right parts of them
// are the reference's, so these tests need a mode in which no kernel is expected.

#include <cblas.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/check.h"
#include "harness/inputs.h"
#include "harness/libraries.h"
#include "support/catch.h"

using namespace conformance;

namespace {

#define REFERENCE(name) reference().function<decltype(name)>(#name)

template <class Function>
std::string fault_with(const std::string& case_text, Function* stand_in) {
  const Case c = parse_case(case_text);
  return fault_in(c, inputs_of(c), Oracle::reference, reinterpret_cast<void*>(stand_in));
}

enum class Flaw : char {
  none,
  short_sum,
  short_format,
  reads_c,
  writes_gap,
  adds_zero_to_gap,
  rewrites_gap,
  reads_past_end,
  writes_input
};
Flaw flaw;

void flawed_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                  int k, double alpha, double* a, int lda, double* b, int ldb, double beta,
                  double* c, int ldc) {
  volatile double* const gap = c + m;
  const double former = c[0];
  REFERENCE(cblas_dgemm)
  (layout, transa, transb, m, n, flaw == Flaw::short_sum ? k - 1 : k, alpha, a, lda, b, ldb, beta,
   c, ldc);
  if (flaw == Flaw::short_format) c[0] = static_cast<float>(c[0]);
  if (flaw == Flaw::reads_c) c[0] += beta * former;
  if (flaw == Flaw::writes_gap) *gap = 0;
  if (flaw == Flaw::adds_zero_to_gap) *gap = *gap + 0.0;
  if (flaw == Flaw::rewrites_gap) *gap = *gap;
  if (flaw == Flaw::reads_past_end) c[0] += 0 * a[Index{lda} * k];
  if (flaw == Flaw::writes_input) *static_cast<volatile double*>(b) = b[0];
}

std::string fault_with(Flaw which, const std::string& fields = "ldc=8") {
  flaw = which;
  return fault_with("cblas_dgemm m=5 n=6 k=200 " + fields, flawed_dgemm);
}

bool ends_process(Flaw which, const std::string& fields) {
  const pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    fault_with(which, fields);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

void dtrsm_by_inverse(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
                      CBLAS_DIAG diag, int m, int n, double alpha, double* a, int lda, double* b,
                      int ldb) {
  std::vector<double> inverse(Index{m} * m);
  for (Index i = 0; i < m; ++i) inverse[i * m + i] = 1;
  REFERENCE(cblas_dtrsm)(layout, side, uplo, trans, diag, m, m, 1, a, lda, inverse.data(), m);
  REFERENCE(cblas_dtrmm)(layout, side, uplo, trans, diag, m, n, alpha, inverse.data(), m, b, ldb);
}

}  // namespace

TEST_CASE("The harness passes a right product, and sees each flaw of a wrong one", "[harness]") {
  CHECK(fault_with(Flaw::none) == "");
  for (const Flaw wrong : {Flaw::short_sum, Flaw::short_format, Flaw::reads_c}) {
    CHECK_THAT(fault_with(wrong), ContainsSubstring("C(0,0) is"));
  }
  for (const Flaw wrong : {Flaw::writes_gap, Flaw::adds_zero_to_gap}) {
    CHECK_THAT(fault_with(wrong), ContainsSubstring("outside its elements, at C[5]"));
  }
}

TEST_CASE("A stray access that changes nothing faults", "[harness]") {
  CHECK_FALSE(ends_process(Flaw::none, "ldc=2048"));
  CHECK(ends_process(Flaw::rewrites_gap, "ldc=2048"));
  CHECK(ends_process(Flaw::reads_past_end, "ldc=8"));
  CHECK(ends_process(Flaw::writes_input, "ldc=8"));
}

TEST_CASE("The harness tells a solve from a product with the inverse", "[harness]") {
  const Case c = parse_case("cblas_dtrsm m=70 n=67");
  const auto stand_in = reinterpret_cast<void*>(dtrsm_by_inverse);
  CHECK(fault_in(c, inputs_of(c), Oracle::reference, stand_in) == "");
  CHECK_THAT(fault_in(c, ill_conditioned_inputs(c), Oracle::reference, stand_in),
             ContainsSubstring("A times the solution"));
}

TEST_CASE("The harness tells routines that are nearly alike apart", "[harness]") {
  CHECK(fault_with("cblas_zdotc_sub n=9", REFERENCE(cblas_zdotu_sub)) != "");
  CHECK(fault_with("cblas_idamin n=9", REFERENCE(cblas_idamax)) != "");
  CHECK(fault_with("cblas_chemm m=3 n=4", REFERENCE(cblas_csymm)) != "");
}

TEST_CASE("In device mode, a right answer without a kernel is a fault", "[device][launch]") {
  CHECK_THAT(fault_with(Flaw::none), ContainsSubstring("launched no kernel"));
}

TEST_CASE("A case survives its text form", "[harness]") {
  const std::string text = "cblas_zgbmv layout=R transa=C m=3 kl=1 incx=-2 alpha=(0.7,-0.9) cap=1";
  CHECK(to_text(parse_case(text)) == text);
  CHECK_THROWS(parse_case("cblas_dgemm m=3x"));
  CHECK_THROWS(parse_case("cblas_dgemm rows=3"));
}
