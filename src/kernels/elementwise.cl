// The updates of core/operation.h, which gives their meaning.
enum { COPY, SWAP, SCALE, SCALE_BY_REAL, AXPY, AXPBY, ROTATE };

// Each work-item updates `run` elements in turn: one, or all if an output has a stride of zero.
// An x that is not to be read has no rows.
GROUP_KERNEL
void update(int kind, global Scalar* xs, View x, global Scalar* ys, View y, int reads_y,
            Scalar h0, Scalar h1, Scalar h2, Scalar h3, int run) {
  const long first = get_global_id(0) * (long)run;
  if (first >= y.rows * y.cols) return;
  const int j = (int)first / (int)y.rows, top = first - j * y.rows;
  for (int i = top; i < top + run; i++) {
    global Scalar* const x_at = xs + address(&x, i, j);
    global Scalar* const y_at = ys + address(&y, i, j);
    const Scalar u = x.rows > 0 ? element(xs, &x, i, j) : from_real(0);
    const Scalar v = reads_y ? *y_at : from_real(0);
    switch (kind) {
      case COPY: *y_at = u; break;
      case SWAP: *x_at = v; *y_at = u; break;
      case SCALE: *y_at = scaled(h0, u); break;
      case SCALE_BY_REAL: *y_at = real_part(h0) * u; break;
      case AXPY: *y_at = scaled(h0, u) + v; break;
      case AXPBY:
        *y_at = !reads_y ? scaled(h0, u) : x.rows == 0 ? scaled(h1, v) : scaled(h0, u) + scaled(h1, v);
        break;
      case ROTATE:
        *x_at = real_part(h0) * u + real_part(h1) * v;
        *y_at = real_part(h2) * u + real_part(h3) * v;
        break;
    }
  }
}
