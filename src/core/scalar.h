// The four element types of the BLAS, and arithmetic that treats them alike.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ferryblas {

using Index = std::ptrdiff_t;
using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

template <class T>
using Real = decltype(std::real(T{}));

template <class T>
inline constexpr bool is_complex = !std::is_arithmetic_v<T>;

// In the order of the BLAS prefixes s, d, c and z.
enum class Type : unsigned char { s, d, c, z };

template <class T>
inline constexpr Type type_of = static_cast<Type>(2 * is_complex<T> + (sizeof(Real<T>) == 8));

constexpr char letter(Type type) { return "sdcz"[static_cast<int>(type)]; }
constexpr bool is_double(Type type) { return type == Type::d || type == Type::z; }
constexpr Index parts(Type type) { return type == Type::c || type == Type::z ? 2 : 1; }
constexpr Index size_of(Type type) { return parts(type) * (is_double(type) ? 8 : 4); }

template <class T>
constexpr T conjugate(T x) {
  if constexpr (is_complex<T>) x.imag(-x.imag());
  return x;
}

// Fortran's product. std::complex's own recovers infinities in a library call.
template <class T>
constexpr T times(T x, T y) {
  if constexpr (is_complex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return x * y;
  }
}

// The same, but a real factor scales each part alone, so that a NaN stays in its own part.
template <class T>
constexpr T scaled(T factor, T x) {
  if constexpr (is_complex<T>) {
    if (factor.imag() == 0) return factor.real() * x;
  }
  return times(factor, x);
}

// Calls `visit` with a zero of the type that `type` names.
template <class Visit>
decltype(auto) with_type(Type type, Visit&& visit) {
  switch (type) {
    case Type::s: return visit(float{});
    case Type::d: return visit(double{});
    case Type::c: return visit(Complex64{});
    default: return visit(Complex128{});
  }
}

}  // namespace ferryblas

// For explicit instantiations.
#define FERRYBLAS_FOR_EACH_TYPE(MACRO) MACRO(float) MACRO(double) MACRO(Complex64) MACRO(Complex128)
