#include "library/testbed/describe.hpp"

#include <fmt/format.h>

#include <array>

namespace clgemm::testbed {
namespace {

std::string ValueText(Value value) {
  return value.imag() == 0 ? fmt::format("{:.9g}", value.real())
                           : fmt::format("{:.9g}{:+.9g}i", value.real(), value.imag());
}

std::string EpilogueText(const Epilogue& epilogue) {
  constexpr std::array kActivations = {"", " relu", " gelu", " silu", " gelutanh"};
  std::string text;
  if (epilogue.bias != Bias::kNone) {
    text = fmt::format(" bias={}+{}", epilogue.bias == Bias::kPerRow ? "row" : "column",
                       epilogue.bias_offset);
    if (epilogue.bias_stride != 0) text += fmt::format("/{}", epilogue.bias_stride);
    if (epilogue.bias_type) text += fmt::format(":{}", autogemm::NameOf(*epilogue.bias_type));
  }
  for (const auto& [name, scales] :
       {std::pair("row", epilogue.row_scales), std::pair("column", epilogue.column_scales)}) {
    if (scales) text += fmt::format(" {}_scales=+{}/{}", name, scales->offset, scales->stride);
  }
  return text + kActivations.at(static_cast<std::size_t>(epilogue.activation));
}

/// "0-3,8,16-19", cut short after a dozen runs.
std::string RangesText(const std::set<std::size_t>& indices) {
  constexpr int kMostRuns = 12;
  std::string text;
  int runs = 0;
  for (auto next = indices.begin(); next != indices.end();) {
    if (++runs > kMostRuns) return text + fmt::format(",...,{}", *indices.rbegin());
    const std::size_t first = *next;
    std::size_t last = first;
    for (++next; next != indices.end() && *next == last + 1; ++next) ++last;
    text += fmt::format("{}{}", runs > 1 ? "," : "", first);
    if (last > first) text += fmt::format("-{}", last);
  }
  return text;
}

std::string WrongElementsText(const Verdict& verdict) {
  std::string text = fmt::format("{} of {} wrong ({} NaN) in rows {}, columns {}", verdict.wrong,
                                 verdict.checked, verdict.wrong_nans,
                                 RangesText(verdict.wrong_rows), RangesText(verdict.wrong_columns));
  if (*verdict.wrong_items.rbegin() > 0) text += ", items " + RangesText(verdict.wrong_items);
  return text + ":";
}

}  // namespace

std::string Describe(const Product& product) {
  const Call& call = product.call;
  std::string text = NameOf(InputTypesOf(call));
  if (call.output != InputTypesOf(call).Plain())
    text += fmt::format(">{}", autogemm::NameOf(call.output));
  if (product.mode != MathMode::kFp32) text += fmt::format(" {}", autogemm::NameOf(product.mode));
  text += fmt::format(" {} {}{} {}x{}x{}", call.layout == Layout::kRowMajor ? "row" : "col",
                      autogemm::LetterOf(call.transpose_a), autogemm::LetterOf(call.transpose_b),
                      call.m, call.n, call.k);
  if (product.items.empty() && product.groups.empty()) {
    text += fmt::format(" alpha={} beta={}", ValueText(call.alpha), ValueText(call.beta));
  }
  text += fmt::format(" ld={},{},{}", call.a.ld, call.b.ld, call.c.ld);
  if (call.a.offset + call.b.offset + call.c.offset > 0) {
    text += fmt::format(" offset={},{},{}", call.a.offset, call.b.offset, call.c.offset);
  }
  if (!product.items.empty()) {
    text += fmt::format(" listed={}", call.batch_count);
  } else if (call.batch_count != 1) {
    text += fmt::format(" batch={} stride={},{},{}", call.batch_count, call.a.stride, call.b.stride,
                        call.c.stride);
  }
  if (call.d) text += fmt::format(" ldd={} d=+{}/{}", call.d->ld, call.d->offset, call.d->stride);
  for (const Group& group : product.groups)
    text += fmt::format(" [{}x{}x{}]", group.m, group.n, group.k);
  if (!product.row_counts.empty())
    text += fmt::format(" counts={}", fmt::join(product.row_counts, ","));
  return text + EpilogueText(product.epilogue);
}

std::string Describe(const Verdict& verdict) {
  std::string text =
      verdict.wrong == 0 ? fmt::format("{} right", verdict.checked) : WrongElementsText(verdict);
  for (const auto& [position, expected, got] : verdict.first_wrong) {
    const std::string item = position.item > 0 ? fmt::format("[{}]", position.item) : "";
    text += fmt::format(" {}({},{}) got {} expected {} +-{:.1g};", item, position.row,
                        position.column, ValueText(got), ValueText(expected.value), expected.bound);
  }
  if (verdict.guards_changed > 0) {
    text += fmt::format(" but {} elements outside C changed, the first at index {}",
                        verdict.guards_changed, verdict.first_guard);
  }
  return text;
}

}  // namespace clgemm::testbed
