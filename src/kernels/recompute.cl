// Makes the elements that the guard has rejected again, in floating point. A tile with many is left
// to `multiply`, which in this program asks the two functions below what to do.

bool is_tile_to_do(global const uint* records, const View* c, int2 origin) {
  return records[result_record(c, origin.x, origin.y)] > FEW;
}

bool is_element_to_do(const Result* r, int i, int j) {
  const int row = r->origin.x + i, col = r->origin.y + j;
  const uint verdicts = r->records[result_record(r->c, row, col) + word_of(row, col)];
  return verdicts >> 8 * byte_of(row, col) & 1;
}

// `tally` counts the terms of all rejected elements, in two words from the lower.
void add_to_tally(global uint* tally, uint terms) {
  if (atomic_add(tally, terms) > ~terms) atomic_inc(tally + 1);
}

// A work-group takes a tile, and shares its work-items evenly among the listed elements.
GROUP_KERNEL
void recompute(global const Real* restrict left, Corner left_corner,
               global const Real* restrict right, Corner right_corner, global StoredReal* result,
               View whole, Sum terms, global const uint* restrict records, global uint* tally) {
  Corner left_at = left_corner, right_at = right_corner;
  View c = whole;
  const Sum sum = terms;
  enter_layer(&left_at, &right_at, &c, &sum);
  const int item = get_local_id(0), down = tiles_of(&c).x;
  const int2 origin = SIDE * (int2)(get_group_id(0) % down, get_group_id(0) / down);
  global const uint* const record = records + result_record(&c, origin.x, origin.y);
  const int rejected = is_unwanted(&c, origin, SIDE) ? 0 : record[0];
  if (item == 0 && rejected > 0) add_to_tally(tally, rejected * sum.depth);

#if SOFT_DOUBLE
  // The device cannot, so it marks them with NaN for the host, and a tile with many as a whole.
  const Result tile = result_from(result, &c, origin.x, origin.y, records);
  for (int e = item; e < (rejected > FEW ? SIDE * SIDE : rejected); e += GROUP) {
    const int place = rejected > FEW ? e : record[1 + e], i = place % SIDE, j = place / SIDE;
    if (is_stored(&tile, i, j)) *place_of(&tile, i, j) = NAN_BITS;
  }
#else
  local Real shares[GROUP];
  const int listed = rejected > FEW ? 0 : rejected, team = max(GROUP / max(listed, 1), 1);
  for (int first = 0; first < listed; first += GROUP / team) {
    const int e = first + item / team;
    const int place = record[1 + min(e, listed - 1)];
    const int row = origin.x + place % SIDE, col = origin.y + place / SIDE;
    global const Real* const a = left + left_row(&left_at, row);
    global const Real* const b = right + right_row(&right_at, col);
    Real share = 0;
#pragma unroll 4
    for (int k = full_from(&sum, row) + item % team; k < sum.depth && e < listed; k += team) {
      share += a[along_left(&left_at, k)] * b[along_right(&right_at, k)];
    }
    shares[item] = share;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item % team == 0 && e < listed) {
      for (int member = 1; member < team; member++) share += shares[item + member];
      global Real* const target = result_from(result, &c, row, col, records).first;
      *target = sum.accumulate ? *target + share : share;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
}
