// The one view type. Layouts, transposes, sides, increments and storage schemes all become a
// Matrix at the door, and nothing behind the door knows them.
#pragma once

#include <cstdlib>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/range.h"

namespace ferryblas {

// What a matrix holds where it stores nothing.
enum class Structure : unsigned char {
  general,    // zeros, which are never factors
  unit,       // the same, with ones on the diagonal
  symmetric,  // the mirror image of what is stored
  hermitian,  // its conjugate; the diagonal is real whatever is stored there
};

// How many diagonals are stored on either side of the main one. A triangle has 0 on one side, or
// -1 if it leaves out the main diagonal too. Memory outside the band is not ours to touch.
struct Band {
  static constexpr Index all = std::numeric_limits<Index>::max() / 4;
  Index below = all;
  Index above = all;

  friend constexpr bool operator==(Band, Band) = default;
};

inline constexpr Band lower_triangle{.above = 0};
inline constexpr Band upper_triangle{.below = 0};

// A vector is a Matrix of one column. Band storage is a view whose column stride is one less than
// the leading dimension. Packed storage is a view whose stride grows or shrinks by one each line.
// Views of device memory have another kind of Address.
template <class T, class Address = T*>
struct Matrix {
  using Value = std::remove_const_t<T>;

  Address data = {};  // where element (0, 0) is, or would be
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;  // from (0, j) to (1, j); strides may be negative
  Index col_stride = 0;  // from (i, 0) to (i, 1)
  Band band = {};
  Index diagonal = 0;  // j - i along the main diagonal, which a block need not start on
  Structure structure = Structure::general;
  bool conjugated = false;
  short row_growth = 0;  // what row_stride gains with each row
  short col_growth = 0;

  operator Matrix<const T>() const  // NOLINT(google-explicit-constructor)
      requires std::is_same_v<Address, Value*> {
    return {data,     rows,      cols,       row_stride, col_stride, band,
            diagonal, structure, conjugated, row_growth, col_growth};
  }

  Range all_rows() const { return {0, rows}; }
  Range all_cols() const { return {0, cols}; }
  bool empty() const { return rows <= 0 || cols <= 0; }
  bool is_mirrored() const { return structure >= Structure::symmetric; }
  bool is_dense() const { return band == Band{}; }
  bool is_lower() const { return band.above <= 0; }

  // Whether the elements of a column lie closer together in memory than those of a row.
  bool is_column_major() const {
    if (rows == 1 || cols == 1) return row_growth == 0 && (col_growth != 0 || cols == 1);
    if (row_growth != 0 || col_growth != 0) return col_growth != 0;
    return std::abs(row_stride) == 1 || std::abs(col_stride) != 1;
  }

  Address address(Index i, Index j) const {
    return data + (i * row_stride + row_growth * (i * (i - 1) / 2) + j * col_stride +
                   col_growth * (j * (j - 1) / 2));
  }

  // The rows in which any of the columns `js` stores an element, and the converse.
  Range stored_rows(Range js) const {
    return Range{js.begin - diagonal - band.above, js.end - diagonal + band.below}.within(
        {0, rows});
  }
  Range stored_cols(Range is) const {
    return Range{is.begin + diagonal - band.below, is.end + diagonal + band.above}.within(
        {0, cols});
  }
  // The same view with a band that takes in a unit diagonal, to find where it is not zero.
  Matrix with_diagonal() const {
    Matrix view = *this;
    if (structure == Structure::unit) {
      view.band = {std::max<Index>(band.below, 0), std::max<Index>(band.above, 0)};
    }
    return view;
  }

  bool stores(Index i, Index j) const {
    return Range{-band.below, band.above + 1}.contains(j - i - diagonal);
  }

  // Element (i, j) of the matrix that this view stands for, stored or not.
  Value operator()(Index i, Index j) const {
    const bool on_diagonal = j - i == diagonal;
    const bool hermitian = structure == Structure::hermitian;
    Value x = on_diagonal && structure == Structure::unit ? 1 : 0;
    if (stores(i, j)) {
      x = hermitian && on_diagonal ? std::real(*address(i, j)) : *address(i, j);
    } else if (is_mirrored() && stores(j - diagonal, i + diagonal)) {
      x = *address(j - diagonal, i + diagonal);
      if (hermitian) x = conjugate(x);
    }
    return conjugated ? conjugate(x) : x;
  }

  Matrix block(Range is, Range js) const {
    Matrix part = *this;
    part.data = address(is.begin, js.begin);
    part.rows = is.size();
    part.cols = js.size();
    part.row_stride += row_growth * is.begin;
    part.col_stride += col_growth * js.begin;
    part.diagonal += is.begin - js.begin;
    return part;
  }
  Matrix row_block(Range is) const { return block(is, all_cols()); }
  Matrix col_block(Range js) const { return block(all_rows(), js); }

  Matrix transposed() const {
    return {data,      cols,      rows,       col_stride, row_stride, {band.above, band.below},
            -diagonal, structure, conjugated, col_growth, row_growth};
  }

  Matrix conjugated_if(bool wanted) const {
    Matrix view = *this;
    view.conjugated = conjugated != (wanted && is_complex<Value>);
    return view;
  }

  // Last row and last column first, which turns an upper triangle into a lower one.
  Matrix reversed() const {
    Matrix view = *this;
    view.data = address(rows - 1, cols - 1);
    view.row_stride = -(row_stride + row_growth * (rows - 2));
    view.col_stride = -(col_stride + col_growth * (cols - 2));
    view.band = {band.above, band.below};
    view.diagonal = cols - rows - diagonal;
    return view;
  }

  // What the stored elements of a symmetric or Hermitian view put across the diagonal.
  Matrix mirror_image() const {
    Matrix image = transposed().conjugated_if(structure == Structure::hermitian);
    (is_lower() ? image.band.below : image.band.above) = -1;
    image.structure = Structure::general;
    return image;
  }

  // The elements that such a view does not store, read from where they are.
  Matrix unstored_half() const {
    return block(all_cols().shifted(-diagonal), all_rows().shifted(diagonal)).mirror_image();
  }
};

}  // namespace ferryblas
