// Matrices in host memory, a column-major GEMM on them, and its blocks.
#pragma once

#include <cstddef>

#include "autogemm/model/problem.hpp"
#include "clgemm/call.hpp"

namespace clgemm::cblas {

/// `size` indices from `start`.
struct Span {
  std::size_t start = 0;
  std::size_t size = 0;
};

/// A matrix as it is stored, column by column.
struct HostMatrix {
  std::byte* data = nullptr;
  std::size_t ld = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// Which elements belong to the call. The others may be another thread's.
  enum class Part { kAll, kUpper, kLower } part = Part::kAll;

  Span RowsIn(std::size_t column) const {
    if (part == Part::kAll) return {0, rows};
    return part == Part::kUpper ? Span{0, column + 1} : Span{column, rows - column};
  }
};

struct HostInput {
  std::byte* data = nullptr;
  std::size_t ld = 0;
  Transpose transpose = Transpose::kNo;

  /// The offset in elements of an element of op(matrix).
  std::size_t At(std::size_t row, std::size_t column) const {
    return transpose == Transpose::kNo ? row + column * ld : column + row * ld;
  }

  /// Given the size of op(matrix).
  HostMatrix Stored(std::size_t rows, std::size_t columns) const {
    return transpose == Transpose::kNo ? HostMatrix{data, ld, rows, columns}
                                       : HostMatrix{data, ld, columns, rows};
  }
};

struct HostCall {
  DataType type = DataType::kFloat;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  AnyScalar alpha;
  AnyScalar beta;
  HostInput a;
  HostInput b;
  std::byte* c = nullptr;
  std::size_t ldc = 0;

  std::size_t ElementSize() const { return static_cast<std::size_t>(autogemm::SizeOf(type)); }

  /// If so, A and B must not be read.
  bool OnlyScales() const { return k == 0 || alpha == 0.0; }

  /// The call that computes part of C.
  HostCall Block(Span rows, Span columns) const {
    HostCall block = *this;
    block.m = rows.size;
    block.n = columns.size;
    block.a.data += a.At(rows.start, 0) * ElementSize();
    block.b.data += b.At(0, columns.start) * ElementSize();
    block.c += (rows.start + columns.start * ldc) * ElementSize();
    return block;
  }

  /// The call that adds part of the sum over k. Only the first part applies beta.
  HostCall Slice(Span depth) const {
    HostCall slice = *this;
    slice.k = depth.size;
    slice.a.data += a.At(0, depth.start) * ElementSize();
    slice.b.data += b.At(depth.start, 0) * ElementSize();
    if (depth.start > 0) slice.beta = 1.0;
    return slice;
  }
};

}  // namespace clgemm::cblas
