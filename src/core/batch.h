// Many products that are asked for in one call. No result overlaps another operand.
#pragma once

#include "core/operation.h"

namespace ferryblas {

// Where each product has one of its operands: at the addresses of a list, or else evenly spaced.
template <class T>
struct Addresses {
  T* const* list = nullptr;
  T* first = nullptr;
  Index stride = 0;

  T* operator[](Index i) const { return list != nullptr ? list[i] : first + i * stride; }
};

// Dense products that differ only in where their operands lie.
template <class T>
struct Group {
  Product<T> pattern;
  Addresses<const T> a;
  Addresses<const T> b;
  Addresses<T> c;
  Range members;

  Product<T> operator[](Index member) const {
    Product<T> product = pattern;
    product.a.data = a[member];
    product.b.data = b[member];
    product.c.data = c[member];
    return product;
  }
};

template <class T>
struct Batch {
  std::vector<Group<T>> groups;

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Group<T>& group : groups) {
      for (Index i = group.members.begin; i < group.members.end; ++i) visit(group[i]);
    }
  }
};

}  // namespace ferryblas
