// The first check of a device: it reverses a group's elements through local memory, and squares them.
GROUP_KERNEL void probe(global Real* x) {
  local Real shown[GROUP];
  const long id = get_local_id(0);
  shown[id] = x[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[id] = shown[GROUP - 1 - id] * shown[GROUP - 1 - id];
}
