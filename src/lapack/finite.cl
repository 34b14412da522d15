// A group reads `share` elements, counted down the columns, and leaves out those that are not stored.
GROUP_KERNEL void flag_not_finite(global const Scalar* as, View a, int share, global float* flags,
                                  View flag) {
  // One division of 64 bits, and then steps of GROUP elements.
  const long first = get_group_id(0) * (long)share + get_local_id(0);
  const int rows_a_step = GROUP % (uint)a.rows, cols_a_step = GROUP / (uint)a.rows;
  long j = first / a.rows, i = first - j * a.rows;

  Scalar zero = from_real(0);  // or NaN, which is what 0 times NaN or Inf is
#pragma unroll 4
  for (int done = 0; done < share; done += GROUP) {
    if (j < a.cols && stores(&a, i, j)) zero += 0 * element(as, &a, i, j);
    i += rows_a_step;
    j += cols_a_step + (i >= a.rows);
    if (i >= a.rows) i -= a.rows;
  }
  if (isnan(real_part(times(zero, zero)))) atomic_xchg(flags + flag.offset, INFINITY);
}
