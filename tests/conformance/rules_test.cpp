// The rules of docs/semantics.md, one by one. The table meets most of them by chance; here each is
// met for sure, and with the values that tell a right answer from a near one.

#include <cmath>

#include "harness/check.h"
#include "harness/draw.h"
#include "harness/inputs.h"
#include "harness/libraries.h"
#include "harness/run.h"
#include "support/catch.h"

using namespace conformance;

namespace {

using Stems = std::initializer_list<std::string_view>;

// The routine's name without its interface and type: "amax" for cblas_izamax and for isamax_.
std::string stem_of(const Entry& entry) {
  std::string name = entry.routine->functions[entry.type].name;
  if (name.ends_with("dsdot")) return name;
  if (entry.returns() == 'i') return name.substr(2);
  const bool has_two_letters = entry.is_complex() && !entry.routine->takes("layout") &&
                               (entry.routine->takes("ralpha") || name[0] == 's' || name[0] == 'd');
  return name.substr(has_two_letters ? 2 : 1);
}

// The case for each name and type of these routines, with every combination of flags.
std::vector<Case> cases_of(Stems stems, const std::string& fields) {
  std::vector<Case> cases;
  for (const std::string_view stem : stems) {
    const std::size_t before = cases.size();
    for (const Entry& entry : entries()) {
      if (stem_of(entry) != stem) continue;
      for (const Case& flags : flag_combinations(entry)) {
        cases.push_back(parse_case(to_text(flags) + ' ' + fields));
      }
    }
    REQUIRE(cases.size() > before);
  }
  return cases;
}

std::string faults(Stems stems, const std::string& fields) {
  return faults_in(cases_of(stems, fields), Oracle::reference);
}

Data with_x(const Values& x, const Values& y = {}) { return {{{{}, {}, {}, x, y}}}; }

Case sized_for(Case c, const Values& x) {
  c.n = static_cast<int>(x.size());
  return c;
}

// The position, from 0, that each name of an index routine finds in x.
void check_index(std::string_view stem, const Values& x, double position, bool is_complex) {
  for (const Case& c : cases_of({stem}, "incx=3")) {
    if (is_complex != entry_of(c.name).is_complex()) continue;
    INFO(c.name);
    CHECK(run(sized_for(c, x), with_x(x)).result.real() == position);
  }
}

const Stems reductions = {"dot",      "dsdot", "dotu", "dotc", "dotu_sub",
                          "dotc_sub", "asum",  "sum",  "nrm2"};
const Stems searches = {"amax", "amin", "max", "min"};
const Stems updates = {"swap", "copy", "scal", "axpy", "axpby", "rot", "rotm"};
const Stems matrix_vectors = {"gemv", "gbmv", "symv", "hemv", "sbmv", "hbmv", "spmv", "hpmv"};
const Stems triangle_vectors = {"trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv"};
const Stems rank_updates = {"ger", "geru", "gerc", "syr",  "her", "spr",
                            "hpr", "syr2", "her2", "spr2", "hpr2"};
const Stems deep_products = {"gemm", "gemmtr", "gemmt", "syrk", "herk", "syr2k", "her2k"};

}  // namespace

TEST_CASE("Level 1 with no elements does nothing, and returns 0 or sb", "[rules]") {
  const std::string n = GENERATE("n=0", "n=-1");
  for (const Case& c : cases_of(reductions, n)) CHECK(run(c, {}).result == 0.0);
  for (const Case& c : cases_of({"sdsdot"}, n + " alpha=2.5")) CHECK(run(c, {}).result == 2.5);
  CHECK(faults(searches, n) == "");
  CHECK(faults(updates, n + " alpha=2 beta=2") == "");
}

TEST_CASE("scal, asum and the searches do nothing unless the increment is positive", "[rules]") {
  const std::string fields = GENERATE("n=5 incx=0", "n=5 incx=-1");
  CHECK(faults({"scal"}, fields + " alpha=2") == "");
  CHECK(faults({"asum", "sum"}, fields) == "");
  CHECK(faults(searches, fields) == "");
}

TEST_CASE("Zero and negative increments give the result of the sequential loop", "[rules]") {
  const std::string increments = GENERATE("incx=0", "incy=0", "incx=0 incy=0", "incx=-2 incy=0",
                                          "incx=0 incy=-1", "incx=-1 incy=-3");
  CHECK(faults(reductions, "n=1001 values=W " + increments) == "");
  CHECK(faults({"swap", "copy", "axpy"}, "n=1001 values=W " + increments) == "");
  CHECK(faults({"axpby", "rot", "rotm"}, "n=7 alpha=0.6 beta=0.8 " + increments) == "");
}

TEST_CASE("An empty gemv leaves y alone, but a product of no depth scales C", "[rules]") {
  const std::string beta = GENERATE(" beta=0", " beta=2");
  CHECK(faults({"gemv", "gbmv"}, "m=0 n=4" + beta) == "");
  CHECK(faults({"gemv", "gbmv"}, "m=4 n=0" + beta) == "");
  CHECK(faults(deep_products, "m=3 n=4 k=0" + beta) == "");
}

TEST_CASE("Offsets pass 2^31", "[rules]") {
  const std::string matrices = "m=3 n=4 k=3 lda=1100000000 ldb=1100000000 ldc=1100000000 beta=2";
  CHECK(faults(deep_products, matrices) == "");
  CHECK(faults({"symm", "hemm", "trmm", "trsm", "omatcopy"}, matrices) == "");
  // The last passes it only when complex elements are counted by their parts.
  for (const char* vectors : {" incx=1100000000 incy=1100000000", " incx=-1100000000",
                              " incy=-1100000000", " incx=-400000000 incy=-400000000"}) {
    for (const Stems stems : {matrix_vectors, triangle_vectors, rank_updates}) {
      CHECK(faults(stems, matrices + vectors) == "");
    }
    for (const Stems stems : {reductions, searches, updates}) {
      CHECK(faults(stems, std::string("n=4 alpha=2 beta=3") + vectors) == "");
    }
  }
}

// The harness puts NaN in an output that beta = 0 overwrites, and unmaps the inputs if alpha = 0.
TEST_CASE("beta = 0 reads no output, and alpha = 0 no input", "[rules]") {
  const std::string fields = "m=5 n=6 k=3 kl=1 ku=2 ";
  for (const char* scalars : {"alpha=2 beta=0", "alpha=0 beta=0", "alpha=0 beta=2"}) {
    CHECK(faults(deep_products, fields + scalars) == "");
    CHECK(faults(matrix_vectors, fields + scalars) == "");
    CHECK(faults({"symm", "hemm", "axpby"}, fields + scalars) == "");
  }
  CHECK(faults({"trmm", "trsm", "axpy", "omatcopy"}, fields + "alpha=0") == "");
  CHECK(faults(rank_updates, fields + "alpha=0") == "");
}

TEST_CASE("scal by 0 multiplies", "[rules]") {
  const Values x = {NAN, INFINITY, -INFINITY, 3};
  for (const Case& c : cases_of({"scal"}, "n=4 alpha=0")) {
    INFO(c.name);
    const Values scaled = run(c, with_x(x)).arrays[X];
    for (int i = 0; i < 3; ++i) CHECK(std::isnan(scaled[i].real()));
    CHECK(scaled[3] == 0.0);
  }
}

// With these strides each column has pages of its own, and the first or the last of its elements
// lies at the edge of one. So even a write of the same value to its neighbour faults.
TEST_CASE("Gaps, the other triangle, a unit diagonal and band corners may be unmapped", "[rules]") {
  const std::string strides = GENERATE("lda=2047 ldb=2047 ldc=2047", "lda=2048 ldb=2048 ldc=2048");
  const std::string fields = strides + GENERATE(" edge=S", " edge=E") +
                             std::string(" m=9 n=11 k=3 kl=2 ku=4 incx=2048 incy=-2048 beta=2");
  for (const Stems stems : {matrix_vectors, triangle_vectors, rank_updates, updates}) {
    CHECK(faults(stems, fields) == "");
  }
  CHECK(faults({"gemm", "gemmtr", "hemm", "syrk", "her2k", "trmm", "trsm"}, fields) == "");
}

// The harness puts NaN in those imaginary parts, and expects exact zeros or the NaN back.
TEST_CASE("A Hermitian diagonal is real, and made so unless there is nothing to do", "[rules]") {
  const std::string fields =
      GENERATE("k=3 beta=1", "k=0 beta=1", "k=0 beta=2", "alpha=0 k=3 beta=1");
  CHECK(faults({"herk", "her2k", "her", "hpr", "her2", "hpr2", "hemm", "hemv", "hbmv", "hpmv"},
               "m=4 n=5 " + fields) == "");
}

TEST_CASE("The zeros of a triangle or a band are not factors", "[rules]") {
  for (Case c : cases_of({"trmm", "trsm", "trmv", "tbmv", "tpmv", "trsv", "tbsv", "gbmv", "sbmv"},
                         "m=70 n=67 k=5 kl=3 ku=9")) {
    if (entry_of(c.name).fortran) continue;
    Data inputs = inputs_of(c);
    Values& dense = inputs.arrays[entry_of(c.name).routine->takes("B") ? B : X];
    dense[dense.size() / 2 + 20] = INFINITY;
    c.values = 'S';
    CHECK(fault_in(c, inputs) == "");
  }
}

TEST_CASE("Searches count elements, take the first of equals, and rank as they should", "[rules]") {
  const Values real = {2, -5, 1, 4, -1, 5, -5, 5};
  check_index("amax", real, 1, false);
  check_index("amin", real, 2, false);
  check_index("max", real, 5, false);
  check_index("min", real, 1, false);

  // By modulus the order would be another.
  const Values complex = {{3, 0}, {0, -5}, {-3, 3}, {1.5, 1.5}, {3, 3}, {0, -2.5}, {2.5, 0}};
  for (const char* stem : {"amax", "max"}) check_index(stem, complex, 2, true);
  for (const char* stem : {"amin", "min"}) check_index(stem, complex, 5, true);

  Values plateau(400'000, 1);  // equals in many work-groups and tiles
  std::fill(plateau.begin() + 123'457, plateau.end(), 2);
  check_index("amax", plateau, 123'457, false);
  check_index("amin", plateau, 0, true);
}

TEST_CASE("On the device, a search skips a NaN unless it comes first", "[rules][device]") {
  Values x(300'000, NAN);
  x[200'001] = 3;
  for (const bool is_complex : {false, true}) {
    x[0] = NAN;
    check_index("amax", x, 0, is_complex);
    x[0] = 1;
    check_index("amax", x, 200'001, is_complex);
    check_index("amin", x, 0, is_complex);
  }
}

TEST_CASE("A caller may take an index for an int", "[rules]") {
  const double x[] = {1, -3, 2};
  CHECK(subject().function<int(int, const double*, int)>("cblas_idamax")(3, x, 1) == 1);
}

TEST_CASE("sum keeps signs, and adds both parts", "[rules]") {
  for (const Case& c : cases_of({"sum"}, "n=2")) {
    const double sum = run(c, with_x({{1, -8}, {-3, 32}})).result.real();
    CHECK(sum == (entry_of(c.name).is_complex() ? 22 : -2));
  }
}

TEST_CASE("nrm2 overflows and underflows only where its result does, and passes NaN on",
          "[rules]") {
  for (const Case& c : cases_of({"nrm2"}, "n=5000")) {
    INFO(c.name);
    const bool single = entry_of(c.name).is_single();
    const double huge = single ? 0x1p125 : 0x1p1021, tiny = single ? 0x1p-149 : 0x1p-1074;
    const auto norm = [&](double first, double last, double others = 0) {
      Values x(c.n, others);
      x.front() = first;
      x.back() = last;
      return run(c, with_x(x)).result.real();
    };
    for (const double scale : {huge, std::sqrt(2 * huge), std::sqrt(tiny) / 64, tiny * 0x1p40}) {
      CHECK(norm(3 * scale, -4 * scale) / scale == Approx(5).epsilon(single ? 1e-6 : 1e-15));
    }
    CHECK(norm(3 * tiny, 4 * tiny) == 5 * tiny);
    CHECK(norm(1, huge, tiny) == huge);
    CHECK(norm(0, 0) == 0);
    CHECK(norm(7 * huge, 7 * huge) == INFINITY);
    CHECK(norm(INFINITY, -INFINITY, 1) == INFINITY);
    CHECK(std::isnan(norm(huge, NAN)));
    CHECK(std::isnan(norm(NAN, INFINITY, tiny)));
  }
}

TEST_CASE("sdsdot and dsdot multiply and add in double", "[rules]") {
  // (2^12 + 1)^2 needs 25 bits, and all but its lowest cancel.
  Values x(64), y(64);
  x[0] = y[0] = 4097;
  x[63] = -4096;
  y[63] = 4098;
  for (const Case& c : cases_of({"dsdot", "sdsdot"}, "n=64 alpha=0")) {
    CHECK(run(c, with_x(x, y)).result == 1.0);
  }
}

TEST_CASE("On the device, a long sum of floats keeps its accuracy", "[rules][device]") {
  // A running sum of these would be off by several per cent.
  const Values tenths(1 << 22, static_cast<double>(0.1F)), ones(1 << 22, 1);
  const double sum = tenths[0].real() * 0x1p22;
  const auto result = [&](const char* name) {
    return run(sized_for(Case{name}, tenths), with_x(tenths, ones)).result.real();
  };
  for (const char* name : {"cblas_sdot", "cblas_cdotc", "cblas_sasum", "cblas_scsum"}) {
    CHECK(result(name) == Approx(sum).epsilon(1e-5));
  }
  CHECK(result("cblas_snrm2") == Approx(sum / 0x1p11).epsilon(1e-5));
}

TEST_CASE("A product in single precision has all its bits", "[rules]") {
  // So shallow a product has a bound far below the rounding of a shorter format.
  CHECK(fault_in("cblas_sgemm m=300 n=300 k=8") == "");
  CHECK(fault_in("cblas_cgemm m=300 n=300 k=8") == "");
}

TEST_CASE("On the device, division in single precision is correctly rounded", "[rules][device]") {
  const Case c = parse_case("cblas_strsm m=1 n=2000");
  const Data inputs = inputs_of(c);
  Values quotients;
  for (const Value b : inputs.arrays[B]) {
    quotients.emplace_back(static_cast<float>(b.real() / inputs.arrays[A][0].real()));
  }
  CHECK((run(c, inputs).arrays[B] == quotients));
}

TEST_CASE("Solves are backward stable on an ill-conditioned triangle", "[rules]") {
  for (const Case& c : cases_of({"trsm", "trsv", "tpsv"}, "m=70 n=67")) {
    if (!entry_of(c.name).fortran) CHECK(fault_in(c, ill_conditioned_inputs(c)) == "");
  }
}

namespace {

Data scaled(Data data, Slot slot, double factor) {
  for (Value& value : data.arrays[slot]) value *= factor;
  return data;
}

bool agree(const Values& found, const Values& right, double tolerance) {
  double size = 0;
  for (const Value& value : right) size = std::max(size, std::abs(value));
  return std::ranges::equal(found, right,
                            [&](Value x, Value y) { return std::abs(x - y) <= tolerance * size; });
}

}  // namespace

// Powers of two scale exactly, so the answer has the bits of the call at ordinary sizes. But where
// double precision is from integers, two terms with unlike operands are computed again without
// them.
TEST_CASE("On the device, an extreme alpha neither overflows nor underflows", "[rules][device]") {
  const Stems stems = {"gemm", "symm", "hemm", "syr2k", "her2k", "trmm", "trsm", "gemv", "ger"};
  const char* sizes = GENERATE("m=5 n=6 k=7 beta=0 alpha=1", "m=1 n=1 k=1 beta=0 alpha=1");
  for (const Case& plain : cases_of(stems, sizes)) {
    const Entry& entry = entry_of(plain.name);
    const bool solves = entry.routine->kind == Kind::solve;
    if (entry.fortran || plain.diag == 'U') continue;
    const bool is_update = !entry.routine->takes("B") && entry.routine->writes(A);
    const Slot first = is_update ? X : A;
    const Slot second = is_update ? Y : entry.routine->takes("B") ? B : X;
    const Data inputs = scaled(inputs_of(plain), A, is_update ? 0 : 1);
    const Data ordinary = run(plain, inputs);
    const bool is_from_integers = !entry.is_single() && setting("double") == "integer";
    const double tolerance = is_from_integers && plain.name.ends_with("2k") ? 0x1p-50 : 0;
    const double huge = entry.is_single() ? 0x1p80 : 0x1p700;
    for (const double alpha : {huge, 1 / huge}) {
      // What the two operands multiply the result by.
      for (const auto& [x, y] :
           {std::pair(alpha, 1 / alpha), {1 / alpha, alpha}, {1 / alpha, 1 / alpha}}) {
        Case c = plain;
        c.alpha = alpha;
        INFO(to_text(c) << " with factors " << x << " and " << y);
        const Data found = run(c, scaled(scaled(inputs, first, solves ? 1 / x : x), second, y));
        for (const Slot slot : slots) {
          if (!entry.routine->writes(slot)) continue;
          const double factor = x == y ? 1 / alpha : alpha;
          CHECK(agree(found.arrays[slot], scaled(ordinary, slot, factor).arrays[slot], tolerance));
        }
      }
    }
  }
}

TEST_CASE("On the device, alpha scales the sum if it would harm either operand",
          "[rules][device]") {
  const Data inputs{{{{0x1p700, 0x1p-700}, {0x1p-700, 0x1p700}, {0}, {0x1p-700, 0x1p700}, {0}}}};
  for (const char* text :
       {"cblas_dgemm transa=T m=1 n=1 k=2 lda=2", "cblas_dgemv transa=T m=2 n=1 lda=2"}) {
    Case c = parse_case(text);
    std::tie(c.alpha, c.beta) = std::pair(0x1p-700, 0);
    CHECK(run(c, inputs).arrays[c.name_has("gemm") ? C : Y][0] == 0x1p-699);
  }
  Case c = parse_case("cblas_dgemm transa=T m=1 n=2 k=2 lda=2 beta=0");
  c.alpha = 0x1p-700;
  const Values b = {0x1p-700, 0x1p700, 0x1p-699, 0x1p700};
  CHECK((run(c, {{{inputs.arrays[A], b, {0, 0}}}}).arrays[C] == Values{0x1p-699, 0x3p-700}));
}

TEST_CASE("The same call gives the same bits", "[rules]") {
  for (const char* text :
       {"cblas_sgemm m=40 n=30 k=20000", "cblas_zgemm m=200 n=210 k=220 cap=1",
        "cblas_dsyr2k n=260 k=300 beta=0.7 cap=1", "cblas_strsm m=400 n=300 cap=1",
        "cblas_sgemv transa=T m=50000 n=9", "cblas_chemv n=700 cap=1", "cblas_sdot n=1000003",
        "cblas_dznrm2 n=300007 cap=1"}) {
    INFO(text);
    const Case c = parse_case(text);
    const Data inputs = inputs_of(c), first = run(c, inputs);
    for (int again = 0; again < 2; ++again) {
      const Data next = run(c, inputs);
      CHECK((next.arrays == first.arrays && next.result == first.result));
    }
  }
}
