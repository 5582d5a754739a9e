#include "library/routines/view.hpp"

#include <cstdlib>
#include <utility>

namespace clgemm::routines {

bool View::IsRowMajor() const {
  return columns > 1 && (rows == 1 || std::abs(column_step) < std::abs(row_step));
}

View View::With(int more_traits) const {
  View view = *this;
  view.traits |= more_traits;
  return view;
}

View View::Transposed() const {
  View view = *this;
  std::swap(view.rows, view.columns);
  std::swap(view.row_step, view.column_step);
  if (Is(kLower | kUpper)) view.traits ^= kLower | kUpper;
  return view;
}

View View::Conjugated() const {
  View view = *this;
  view.traits ^= kConjugated;
  return view;
}

View View::Op(Transpose transpose) const {
  if (transpose == Transpose::kNo) return *this;
  return transpose == Transpose::kYes ? Transposed() : Transposed().Conjugated();
}

View View::At(const Blocks& blocks) const {
  View view = RowsOf(blocks);
  view.columns = blocks.columns;
  view.offset += blocks.column * column_step;
  view.item_step += blocks.period * column_step;
  if (blocks.row != blocks.column) view.traits &= kConjugated;
  return view;
}

View View::RowsOf(const Blocks& blocks) const {
  View view = *this;
  view.rows = blocks.rows;
  view.offset += blocks.row * row_step;
  view.items = blocks.count;
  view.item_step = blocks.period * row_step;
  return view;
}

View View::ColumnsOf(const Blocks& blocks) const {
  return Transposed().RowsOf(blocks.Mirrored()).Transposed();
}

}  // namespace clgemm::routines
