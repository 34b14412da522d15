// The reciprocal condition numbers of a Schur form t. All of these wait for the device.
#pragma once

#include "lapack/device_matrices.h"
#include "lapack/host_lapack.h"

namespace ferryblas::lapack {

// Of the mean of the first `count` eigenvalues.
template <class T>
Real<T> condition_of_cluster(Job& job, const Resident<T>& t, Index count);

// Of their invariant subspace. It is an estimate.
template <class T>
Real<T> condition_of_subspace(Job& job, const Resident<T>& t, Index count);

// Of each eigenvalue, and of each vector, by the host's trsna. `sense` says which are wanted.
template <class T>
struct EachCondition {
  std::vector<Real<T>> of_values;
  std::vector<Real<T>> of_vectors;

  EachCondition(Job& job, const HostLapack& host, char sense, const Resident<T>& t);
};

}  // namespace ferryblas::lapack
