// Packs `layers` dense matrices like `source`, which lie one after another, side by side along k.
// Each takes `depth` values of k there, and zeros fill what it leaves of them.
GROUP_KERNEL
void pack_layers(global const Stored* restrict data, View source, Stored factor,
                 global Real* restrict packed, Corner at, int is_left, int depth) {
  const uint rows = source.rows, place = get_global_id(0), layer = get_group_id(1);
  if (place >= rows * depth) return;
  const uint row = source.row_stride == 1 ? place % rows : place / depth;
  const uint k = source.row_stride == 1 ? place / rows : place % depth;
  data += layer * source.rows * source.cols;
  const Scalar x =
      k < source.cols ? scaled(widen(factor), element(data, &source, row, k)) : from_real(0);
  put_packed(packed, &at, is_left, (uint2)(row, layer * depth + k), x);
}
