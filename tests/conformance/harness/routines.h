// The table of routines: what each takes, and the shapes of its arrays.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "harness/shape.h"
#include "harness/thunk.h"

namespace conformance {

// Every array is one of these five. The letters are those of a signature.
enum Slot : std::size_t { A, B, C, X, Y };
constexpr std::array<Slot, 5> slots = {A, B, C, X, Y};
constexpr std::string_view slot_letters = "ABCXY";

struct Problem {
  Index depth;  // the most terms that are summed into one result
  std::array<Shape, 5> shapes;
};

enum class Kind : char { move, scale, update, rotation, sum, norm, index, product, solve };

struct CblasFunction {
  const char* name = nullptr;  // without "cblas_"
  Thunk thunk = nullptr;
};

struct Routine {
  std::array<CblasFunction, 4> functions;  // for s, d, c and z
  Kind kind;
  // CBLAS's parameters. Arrays are capitals; ralpha and rbeta are real in every type.
  std::string_view signature;
  std::string_view outputs;  // the letters of the arrays that it writes
  Problem (*problem)(const Case&);

  std::string_view returns = "";  // by type: the type of the result, or i for an index
  bool has_fortran = true;
  std::string_view transposes = "NTC";
  std::string_view judged_by = "";  // the routine that gives the expected values, if another

  std::vector<std::string> parameters() const;
  bool takes(std::string_view parameter) const;
  bool writes(Slot slot) const { return outputs.find(slot_letters[slot]) != outputs.npos; }
};

// One exported name.
struct Entry {
  std::string name;
  const Routine* routine;
  std::size_t type;  // 0 to 3, for s, d, c and z
  bool fortran;

  bool is_single() const { return type % 2 == 0; }
  bool is_complex() const { return type >= 2; }
  Value rounded(Value v) const { return is_single() ? Value(std::complex<float>(v)) : v; }
  char returns() const { return routine->returns.empty() ? ' ' : routine->returns[type]; }
  // The same routine in CBLAS and in double precision, without "cblas_".
  std::string in_double() const;
};

const std::vector<Entry>& entries();
const Entry& entry_of(const std::string& name);

// The arrays of a call, each as column-major storage with its stride settled.
Problem problem_of(const Case& c);

}  // namespace conformance
