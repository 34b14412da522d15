#include "harness/routines.h"

#include <cblas.h>

#include <iterator>
#include <sstream>
#include <stdexcept>

namespace conformance {
namespace {

using enum Storage;

Shape general(Index rows, Index cols, char trans = 'N') {
  return trans == 'T' || trans == 'C' ? Shape{cols, rows} : Shape{rows, cols};
}

Shape elements(Index n) { return {n, 1, 0, 0, vector}; }

Shape triangle(const Case& c, Index n, Storage storage = full, bool hermitian = false) {
  const Index width = storage == band ? c.k : n;
  const bool lower = c.uplo == 'L';
  return {n, n, lower ? width : 0, lower ? 0 : width, storage, c.diag == 'U', hermitian};
}

Index order_of_a(const Case& c) { return c.side == 'L' ? c.m : c.n; }

Problem one_vector(const Case& c) { return {c.n, {{{}, {}, {}, elements(c.n)}}}; }

Problem two_vectors(const Case& c) { return {c.n, {{{}, {}, {}, elements(c.n), elements(c.n)}}}; }

Problem omatcopy(const Case& c) { return {1, {general(c.m, c.n), general(c.m, c.n, c.transa)}}; }

template <Storage storage>
Problem gemv(const Case& c) {
  const Shape a = storage == band ? Shape{c.m, c.n, c.kl, c.ku, band} : general(c.m, c.n);
  const Shape applied = general(c.m, c.n, c.transa);
  return {applied.cols, {{a, {}, {}, elements(applied.cols), elements(applied.rows)}}};
}

Problem ger(const Case& c) {
  return {1, {{general(c.m, c.n), {}, {}, elements(c.m), elements(c.n)}}};
}

template <Storage storage, bool hermitian = false>
Problem symv(const Case& c) {
  return {c.n, {{triangle(c, c.n, storage, hermitian), {}, {}, elements(c.n), elements(c.n)}}};
}

template <Storage storage, bool hermitian = false>
Problem syr(const Case& c) {
  return {2, symv<storage, hermitian>(c).shapes};
}

Problem gemm(const Case& c) {
  return {c.k, {general(c.m, c.k, c.transa), general(c.k, c.n, c.transb), general(c.m, c.n)}};
}

Problem gemmtr(const Case& c) {
  return {c.k, {general(c.n, c.k, c.transa), general(c.k, c.n, c.transb), triangle(c, c.n)}};
}

template <bool hermitian = false>
Problem symm(const Case& c) {
  const Shape a = triangle(c, order_of_a(c), full, hermitian);
  return {order_of_a(c), {a, general(c.m, c.n), general(c.m, c.n)}};
}

template <int terms, bool hermitian = false>
Problem syrk(const Case& c) {
  const Shape a = general(c.n, c.k, c.transa);
  return {Index{terms} * c.k, {a, a, triangle(c, c.n, full, hermitian)}};
}

// clang-format off
#define F(name) CblasFunction{#name, ThunkFor<decltype(cblas_##name)>::call}
#define REAL(stem) {F(s##stem), F(d##stem), {}, {}}
#define COMPLEX(stem) {{{}, {}, F(c##stem), F(z##stem)}}
#define ALL(stem) {F(s##stem), F(d##stem), F(c##stem), F(z##stem)}
#define INDEX(stem) {F(is##stem), F(id##stem), F(ic##stem), F(iz##stem)}
#define TO_REAL(stem) {F(s##stem), F(d##stem), F(sc##stem), F(dz##stem)}

using enum Kind;
constexpr bool hermitian = true, cblas_only = false, both = true;

constexpr const char* xy = "n X incx Y incy";
constexpr const char* like_symv = "layout uplo n alpha A lda X incx beta Y incy";
constexpr const char* like_sbmv = "layout uplo n k alpha A lda X incx beta Y incy";
constexpr const char* like_spmv = "layout uplo n alpha A X incx beta Y incy";
constexpr const char* like_trmv = "layout uplo transa diag n A lda X incx";
constexpr const char* like_tbmv = "layout uplo transa diag n k A lda X incx";
constexpr const char* like_tpmv = "layout uplo transa diag n A X incx";
constexpr const char* like_ger = "layout m n alpha X incx Y incy A lda";
constexpr const char* like_syr = "layout uplo n ralpha X incx A lda";
constexpr const char* like_spr = "layout uplo n ralpha X incx A";
constexpr const char* like_syr2 = "layout uplo n alpha X incx Y incy A lda";
constexpr const char* like_spr2 = "layout uplo n alpha X incx Y incy A";
constexpr const char* like_gemm = "layout transa transb m n k alpha A lda B ldb beta C ldc";
constexpr const char* like_gemmtr = "layout uplo transa transb n k alpha A lda B ldb beta C ldc";
constexpr const char* like_symm = "layout side uplo m n alpha A lda B ldb beta C ldc";
constexpr const char* like_syrk = "layout uplo transa n k alpha A lda beta C ldc";
constexpr const char* like_syr2k = "layout uplo transa n k alpha A lda B ldb beta C ldc";
constexpr const char* like_trmm = "layout side uplo transa diag m n alpha A lda B ldb";

constexpr Routine table[] = {
  {ALL(swap), move, xy, "XY", two_vectors},
  {ALL(copy), move, xy, "Y", two_vectors},
  {ALL(scal), scale, "n alpha X incx", "X", one_vector},
  {{{{}, {}, F(csscal), F(zdscal)}}, scale, "n ralpha X incx", "X", one_vector},
  {ALL(axpy), update, "n alpha X incx Y incy", "Y", two_vectors},
  {ALL(axpby), update, "n alpha X incx beta Y incy", "Y", two_vectors},
  {ALL(omatcopy), update, "layout transa m n alpha A lda B ldb", "B", omatcopy, "", cblas_only, "NTCR"},
  {{F(srot), F(drot), F(csrot), F(zdrot)}, rotation, "n X incx Y incy ralpha rbeta", "XY", two_vectors},
  {REAL(rotm), rotation, "n X incx Y incy form", "XY", two_vectors},
  {REAL(dot), sum, xy, "", two_vectors, "sd"},
  {{F(dsdot)}, sum, xy, "", two_vectors, "d", both, "", "dot"},
  {{F(sdsdot)}, sum, "n ralpha X incx Y incy", "", two_vectors, "s", both, "", "dot"},
  {COMPLEX(dotu), sum, xy, "", two_vectors, "  cz", both, "", "dotu_sub"},
  {COMPLEX(dotc), sum, xy, "", two_vectors, "  cz", both, "", "dotc_sub"},
  {COMPLEX(dotu_sub), sum, "n X incx Y incy result", "", two_vectors, "  cz", cblas_only},
  {COMPLEX(dotc_sub), sum, "n X incx Y incy result", "", two_vectors, "  cz", cblas_only},
  {TO_REAL(asum), sum, "n X incx", "", one_vector, "sdsd"},
  {TO_REAL(sum), sum, "n X incx", "", one_vector, "sdsd", cblas_only},
  {TO_REAL(nrm2), norm, "n X incx", "", one_vector, "sdsd"},
  {INDEX(amax), index, "n X incx", "", one_vector, "iiii"},
  {INDEX(amin), index, "n X incx", "", one_vector, "iiii", cblas_only},
  {INDEX(max), index, "n X incx", "", one_vector, "iiii", cblas_only},
  {INDEX(min), index, "n X incx", "", one_vector, "iiii", cblas_only},

  {ALL(gemv), product, "layout transa m n alpha A lda X incx beta Y incy", "Y", gemv<full>},
  {ALL(gbmv), product, "layout transa m n kl ku alpha A lda X incx beta Y incy", "Y", gemv<band>},
  {REAL(symv), product, like_symv, "Y", symv<full>},
  {REAL(sbmv), product, like_sbmv, "Y", symv<band>},
  {REAL(spmv), product, like_spmv, "Y", symv<packed>},
  {COMPLEX(hemv), product, like_symv, "Y", symv<full, hermitian>},
  {COMPLEX(hbmv), product, like_sbmv, "Y", symv<band, hermitian>},
  {COMPLEX(hpmv), product, like_spmv, "Y", symv<packed, hermitian>},
  {ALL(trmv), product, like_trmv, "X", symv<full>},
  {ALL(tbmv), product, like_tbmv, "X", symv<band>},
  {ALL(tpmv), product, like_tpmv, "X", symv<packed>},
  {ALL(trsv), solve, like_trmv, "X", symv<full>},
  {ALL(tbsv), solve, like_tbmv, "X", symv<band>},
  {ALL(tpsv), solve, like_tpmv, "X", symv<packed>},
  {REAL(ger), product, like_ger, "A", ger},
  {COMPLEX(geru), product, like_ger, "A", ger},
  {COMPLEX(gerc), product, like_ger, "A", ger},
  {REAL(syr), product, like_syr, "A", syr<full>},
  {REAL(spr), product, like_spr, "A", syr<packed>},
  {REAL(syr2), product, like_syr2, "A", syr<full>},
  {REAL(spr2), product, like_spr2, "A", syr<packed>},
  {COMPLEX(her), product, like_syr, "A", syr<full, hermitian>},
  {COMPLEX(hpr), product, like_spr, "A", syr<packed, hermitian>},
  {COMPLEX(her2), product, like_syr2, "A", syr<full, hermitian>},
  {COMPLEX(hpr2), product, like_spr2, "A", syr<packed, hermitian>},

  {ALL(gemm), product, like_gemm, "C", gemm},
  {COMPLEX(gemm3m), product, like_gemm, "C", gemm, "", both, "NTC", "gemm"},
  {ALL(gemmtr), product, like_gemmtr, "C", gemmtr, "", both, "NTC", "gemm"},
  {ALL(gemmt), product, like_gemmtr, "C", gemmtr, "", both, "NTC", "gemm"},
  {ALL(symm), product, like_symm, "C", symm},
  {COMPLEX(hemm), product, like_symm, "C", symm<hermitian>},
  {REAL(syrk), product, like_syrk, "C", syrk<1>},
  {REAL(syr2k), product, like_syr2k, "C", syrk<2>},
  {COMPLEX(syrk), product, like_syrk, "C", syrk<1>, "", both, "NT"},
  {COMPLEX(syr2k), product, like_syr2k, "C", syrk<2>, "", both, "NT"},
  {COMPLEX(herk), product, "layout uplo transa n k ralpha A lda rbeta C ldc", "C", syrk<1, hermitian>, "", both, "NC"},
  {COMPLEX(her2k), product, "layout uplo transa n k alpha A lda B ldb rbeta C ldc", "C", syrk<2, hermitian>, "", both, "NC"},
  {ALL(trmm), product, like_trmm, "B", symm},
  {ALL(trsm), solve, like_trmm, "B", symm},
};
// clang-format on

std::vector<Entry> list_entries() {
  std::vector<Entry> list;
  for (const Routine& routine : table) {
    for (std::size_t type = 0; type < 4; ++type) {
      if (routine.functions[type].name == nullptr) continue;
      const std::string name = routine.functions[type].name;
      list.push_back({"cblas_" + name, &routine, type, false});
      if (routine.has_fortran) list.push_back({name + "_", &routine, type, true});
    }
  }
  return list;
}

}  // namespace

std::vector<std::string> Routine::parameters() const {
  std::istringstream words{std::string(signature)};
  return {std::istream_iterator<std::string>(words), {}};
}

bool Routine::takes(std::string_view parameter) const {
  return (' ' + std::string(signature) + ' ').find(' ' + std::string(parameter) + ' ') !=
         std::string::npos;
}

std::string Entry::in_double() const {
  if (routine->judged_by.empty()) return routine->functions[type | 1].name;
  return (is_complex() ? "z" : "d") + std::string(routine->judged_by);
}

const std::vector<Entry>& entries() {
  static const std::vector<Entry> list = list_entries();
  return list;
}

const Entry& entry_of(const std::string& name) {
  for (const Entry& entry : entries()) {
    if (entry.name == name) return entry;
  }
  throw std::invalid_argument("no such routine: " + name);
}

Problem problem_of(const Case& c) {
  const Routine& routine = *entry_of(c.name).routine;
  Problem problem = routine.problem(c);
  const int strides[] = {c.lda, c.ldb, c.ldc, c.incx, c.incy};
  for (const Slot slot : slots) {
    Shape& shape = problem.shapes[slot];
    if (!routine.takes(slot_letters.substr(slot, 1))) shape = {};
    shape.stride = strides[slot];
    if (shape.storage == vector) continue;
    if (c.layout == 'R') shape = shape.transposed();
    if (shape.stride == least) shape.stride = shape.least_stride();
  }
  return problem;
}

}  // namespace conformance
