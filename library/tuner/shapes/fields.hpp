// The meaning of one row of a shape list: from its words to its values. Whatever is wrong or
// ambiguous throws std::invalid_argument.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm::tuner {

enum class Field {
  kM,
  kN,
  kK,
  kTransposes,
  kTransposeA,
  kTransposeB,
  kType,
  kMode,
  kBatch,
  kCount,
  kLayout,
};

/// A row's values as text, however the row said which is which.
using Fields = std::map<Field, std::string>;

/// A column's name, or what stands before "=".
std::optional<Field> ParseFieldName(std::string_view name);

bool IsTransposeLetters(std::string_view word);
/// Whether it is meant as a number, even if it is not one that a list takes.
bool LooksNumeric(std::string_view word);

[[noreturn]] void Reject(std::string_view word, std::string_view complaint);

/// Refuses a second value for a field.
void Assign(Fields& fields, Field field, const std::string& value);

/// Adds words that no header names to `fields`.
Fields FieldsOfWords(const std::vector<std::string>& words, Fields fields = {});

ListedShape RowOf(const Fields& fields);

}  // namespace clgemm::tuner
