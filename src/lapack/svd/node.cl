// A piece of the bidiagonal matrix, as lapack/svd/bdsdc.cpp describes it.
typedef struct {
  int begin, middle, end, has_spare, depth;
} Node;

Node node_number(global const int* nodes, const View* list, int number) {
  return ((global const Node*)(nodes + list->offset))[number];
}
