// What the kernels of the reduction to bidiagonal form share.

// The sum of every `stride`-th chunk of dot j, from chunk `first` on.
Scalar sum_of_chunks(global const Scalar* dots, const View* d, int j, int first, int stride) {
  Scalar sum = from_real(0), parts[2 * BATCH];
  for (; first < d->cols; first += 2 * BATCH * stride) {
    global const Scalar* chunks = dots + address(d, j, first);
#pragma unroll
    for (int s = 0; s < 2 * BATCH; s++) {
      const int step = s * stride;
      parts[s] = first + step < (int)d->cols ? chunks[step * d->col_stride] : from_real(0);
    }
#pragma unroll
    for (int s = 0; s < 2 * BATCH; s++) sum += parts[s];
  }
  return sum;
}

// The matrix has a norm of 1 or more, so what is too small to be squared is far below its errors.
Reflector step_reflector(Scalar alpha, Real tail_squares) {
  const bool has_tail = tail_squares >= LEAST_SQUARES_SUM;
  const bool is_tiny = !has_tail && abs1(alpha) < LEAST_SQUARES_SUM;
  return reflector(is_tiny ? from_real(0) : alpha, has_tail ? sqrt(tail_squares) : 0);
}

// A column loses this multiple of the reflector's vector. `tail_dot` is its dot product with the
// column that the reflector was made from, without their first elements.
Scalar update_of_column(const Reflector* h, Scalar top, Scalar tail_dot) {
  return times(conjugate(h->tau), top + times(conjugate(h->scale), tail_dot));
}
