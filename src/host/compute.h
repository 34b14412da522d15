// Our own arithmetic on the host, for what the host BLAS lacks or answers differently from Netlib,
// and for what a failed device call left undone. It takes any view, and leans on the host's gemm.
#pragma once

#include "core/operation.h"
#include "host/library.h"

namespace ferryblas::host {

template <class T>
void compute(const Library& library, const Product<T>& product);
template <class T>
void compute(const Library& library, const Solve<T>& solve);
template <class T>
void compute(const Library& library, const Elementwise<T>& update);

// Throws an Error for a dot, a norm or an absolute sum, which every BLAS has.
template <class T>
Reduced compute(const Library& library, const Reduction<T>& reduction);

// c = beta c on the elements that c stores, by the rules of Product.
template <class T>
void scale(T beta, const Matrix<T>& c);

}  // namespace ferryblas::host
