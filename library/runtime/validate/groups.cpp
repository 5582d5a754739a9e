#include "library/runtime/validate/groups.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "autogemm/families/variant.hpp"
#include "autogemm/parts/schedule/groups.hpp"
#include "library/runtime/validate/checks.hpp"
#include "library/runtime/validate/epilogue.hpp"
#include "library/runtime/validate/overlap.hpp"
#include "library/runtime/validate/stacked_groups.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Grouping;
using autogemm::Slot;

constexpr MatrixRole kRoleCounts{"the row counts", "", kInvalidBatch, kInvalidBatch, kInvalidBatch};

// Below these, no sum in groups.cl overflows.
constexpr std::size_t kMaxListedGroups = std::size_t{1} << 24;
constexpr std::int64_t kMaxListedElements = std::int64_t{1} << 40;

void CheckGroupCount(const Call& call, std::size_t most, const char* kind) {
  if (call.batch_count <= most) return;
  Refuse(kInvalidBatch, "batch_count is {}, but a call with {} takes at most {}", call.batch_count,
         kind, most);
}

void CheckGroupExtents(std::size_t m, std::size_t n, std::size_t k) {
  if (std::max({m, n, k}) <= static_cast<std::size_t>(autogemm::kMaxExtent)) return;
  Refuse(kInvalidDimension, "m is {}, n {} and k {}, but with groups each is at most {}", m, n, k,
         autogemm::kMaxExtent);
}

// The groups are the items of a batch that share A and C, since any may get any of their rows.
Request MakeCountedRequest(const Call& call, const Epilogue& epilogue, MathMode mode) {
  CheckGroupCount(call, autogemm::kMaxCountedGroups, "row counts");
  CheckGroupExtents(call.m, call.n, call.k);
  Call batch = call;
  batch.a.stride = batch.c.stride = 0;
  if (batch.d) batch.d->stride = 0;
  Request request = MakeBatchRequest(batch, epilogue, mode);
  if (request.empty) return request;

  autogemm::Problem& problem = request.problem;
  const RowCounts counts = call.row_counts.value();
  TakeVector(kRoleCounts, {counts.buffer, counts.offset, 0, counts.svm}, call.batch_count, 1,
             problem.counts, request);
  const bool swapped = call.layout == Layout::kRowMajor;
  problem.grouping = swapped ? Grouping::kCountedColumns : Grouping::kCountedRows;
  std::int64_t& extent = swapped ? problem.shape.n : problem.shape.m;
  problem.total = extent;
  extent = autogemm::CeilDiv(extent, problem.shape.batch);
  return request;
}

// One number of every group, such as its m.
class Spread {
 public:
  void Add(std::int64_t value) {
    sum_ += std::min(value, autogemm::kMaxExtent);  // Only extents are asked for their mean.
    bits_ |= value;
    largest_ = std::max(largest_, value);
  }

  std::int64_t Largest() const { return largest_; }
  std::int64_t Mean(std::int64_t groups) const { return autogemm::CeilDiv(sum_, groups); }

  // A number from `least` up that is as ragged as the most ragged of them. Unless they agree it is
  // one of four for each doubling, so that calls whose sizes vary keep finding their plans ready.
  std::int64_t StandIn(std::int64_t least) const {
    if (least == largest_ && bits_ == largest_) return least;
    const std::int64_t bits = bits_ | autogemm::kMaxAlignment;
    const std::int64_t remainder = (bits & -bits) % autogemm::kMaxAlignment;
    const auto quarter =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(least)) / 4);
    const std::int64_t step =
        std::max(remainder > 0 ? 2 * remainder : autogemm::kMaxAlignment, quarter);
    return autogemm::RoundUp(std::max<std::int64_t>(least - remainder, 0), step) + remainder;
  }

 private:
  std::int64_t sum_ = 0;
  std::int64_t bits_ = 0;
  std::int64_t largest_ = 0;
};

// Validates each group as a call of its own, and merges the requests.
class GroupList {
 public:
  GroupList(const Call& call, const Epilogue& epilogue, MathMode mode)
      : call_(call), epilogue_(epilogue), mode_(mode), whole_(RequestOf(Group{}, 0)) {
    whole_.changes_c = false;
    whole_.items.reserve(2 * call.batch_count);
  }

  void Append(const Group& group) {
    const std::size_t index = sizes_.size();
    CheckGroupExtents(group.m, group.n, group.k);
    Request one = RequestOf(group, index);
    autogemm::GroupSizes& sizes = sizes_.emplace_back();
    autogemm::ListedItem& item = whole_.items.emplace_back();
    if (one.empty) return;

    const autogemm::Problem& problem = one.problem;
    const auto& [m, n, k, batch] = problem.shape;
    const bool swapped = call_.layout == Layout::kRowMajor;
    sizes = {.m = static_cast<std::int32_t>(m),
             .n = static_cast<std::int32_t>(n),
             .k = static_cast<std::int32_t>(k),
             .lda = problem.a.ld,
             .ldb = problem.b.ld,
             .ldc = problem.c.ld};
    item = {.a_offset = Merge(one, Slot::kA, swapped ? group.b_offset : group.a_offset),
            .b_offset = Merge(one, Slot::kB, swapped ? group.a_offset : group.b_offset),
            .c_offset = Merge(one, Slot::kC, group.c_offset),
            .addend_ld = problem.addend.ld,
            .alpha = k > 0 ? one.alpha : ScalarBytes{},
            .beta = one.beta};
    Merge(one, Slot::kAddend, group.c_offset);
    for (const Slot role : autogemm::kVectorSlots) Merge(one, role, index * StrideOf(role));
    outputs_.push_back({{m, n, problem.c.ld}, item.c_offset, static_cast<std::int64_t>(index)});
    m_.Add(m);
    n_.Add(n);
    k_.Add(k);
    elements_ += m * n;
    if (elements_ > kMaxListedElements) {
      Refuse(kInvalidDimension, "with it, the groups have more than {} elements of C",
             kMaxListedElements);
    }

    const bool had_addend = whole_.problem.epilogue.addend;
    whole_.problem.epilogue = problem.epilogue;
    whole_.problem.epilogue.addend |= had_addend;
    if (k > 0) whole_.problem.mode = problem.mode;
    whole_.empty = false;
    whole_.reads_c |= one.reads_c;
    whole_.changes_c |= one.changes_c;
  }

  Request Finish() {
    if (whole_.empty) return std::move(whole_);
    if (const auto pair = FindOverlap(std::move(outputs_)))
      RefuseOverlap(pair->first, pair->second);

    autogemm::Problem& problem = whole_.problem;
    const auto groups = std::ssize(sizes_);
    problem.listed = true;
    problem.grouping = Grouping::kListed;
    problem.shape = {m_.StandIn(m_.Mean(groups)), n_.StandIn(n_.Mean(groups)),
                     k_.StandIn(k_.Largest()), groups};
    problem.total = Spread().StandIn(elements_);
    for (const Slot role : autogemm::kOperandSlots) {
      if (whole_.Use(role).elements == 0) continue;
      autogemm::Operand& operand = problem.Of(role);
      if (!autogemm::IsMatrix(role)) {
        operand.stride = groups > 1 ? static_cast<std::int64_t>(StrideOf(role)) : 0;
        continue;
      }
      const Layouts& layouts = layouts_[static_cast<std::size_t>(role)];
      operand.ld = layouts.lds.StandIn(layouts.lds.Largest());
      operand.stride = CommonDivisor(layouts.offset_bits, operand.type);
    }
    if (!CountStackedGroups(sizes_, whole_)) autogemm::AppendSizes(sizes_, whole_.items);
    return std::move(whole_);
  }

 private:
  struct Layouts {
    Spread lds;
    std::uint64_t offset_bits = 0;
  };

  std::size_t StrideOf(Slot vector) const {
    if (vector == Slot::kBias) return epilogue_.bias_stride;
    const bool per_row = (vector == Slot::kRowScales) == (call_.layout == Layout::kColumnMajor);
    return (per_row ? epilogue_.row_scales : epilogue_.column_scales).value_or(Scales{}).stride;
  }

  Request RequestOf(const Group& group, std::size_t index) const {
    Call one = call_;
    one.batch_count = 1;
    one.m = group.m;
    one.n = group.n;
    one.k = group.k;
    one.alpha = group.alpha;
    one.beta = group.beta;
    const auto place = [](Matrix<void>& matrix, std::size_t offset, std::size_t ld) {
      matrix.offset = Add(matrix.offset, offset);
      if (ld != 0) matrix.ld = ld;
    };
    place(one.a, group.a_offset, group.lda);
    place(one.b, group.b_offset, group.ldb);
    place(one.c, group.c_offset, group.ldc);
    if (one.d) place(*one.d, group.c_offset, group.ldc);
    Epilogue steps = epilogue_;
    steps.bias_offset = Add(steps.bias_offset, Multiply(index, steps.bias_stride));
    for (std::optional<Scales>* scales : {&steps.row_scales, &steps.column_scales}) {
      if (*scales) (*scales)->offset = Add((*scales)->offset, Multiply(index, (*scales)->stride));
    }
    return MakeBatchRequest(one, steps, mode_);
  }

  // `shift` is how far the group's operand lies from the call's. Returns it, or 0 if there is none.
  std::int64_t Merge(Request& one, Slot role, std::size_t shift) {
    const BufferUse& own = one.Use(role);
    if (own.elements == 0) return 0;
    const autogemm::Operand& operand = one.problem.Of(role);
    BufferUse& use = whole_.Use(role);
    if (use.elements == 0) {
      use = own;
      whole_.problem.Of(role) = operand;
      whole_.problem.Of(role).offset = TakeOrigin(
          static_cast<std::size_t>(own.origin + operand.offset) - shift, operand.type, use);
    }
    use.elements = std::max(use.elements, own.elements);
    Layouts& layouts = layouts_[static_cast<std::size_t>(role)];
    layouts.lds.Add(operand.ld);
    layouts.offset_bits |= shift;
    return static_cast<std::int64_t>(shift);
  }

  [[noreturn]] void RefuseOverlap(std::int64_t first, std::int64_t second) const {
    const Group& x = call_.groups[first];
    const Group& y = call_.groups[second];
    Refuse(
        kInvalidBatch,
        "groups {} and {} write the same elements of {}: {} x {} at c_offset {}, and {} x {} at {}",
        first, second, call_.d ? "D" : "C", x.m, x.n, x.c_offset, y.m, y.n, y.c_offset);
  }

  const Call& call_;
  const Epilogue& epilogue_;
  MathMode mode_;
  Request whole_;
  std::vector<autogemm::GroupSizes> sizes_;
  std::vector<PlacedWindow> outputs_;
  Spread m_;
  Spread n_;
  Spread k_;
  std::int64_t elements_ = 0;
  std::array<Layouts, autogemm::kOperandSlots.size()> layouts_{};
};

}  // namespace

Request MakeGroupedRequest(const Call& call, const Epilogue& epilogue, MathMode mode) {
  if (call.items != nullptr || (call.groups != nullptr && call.row_counts)) {
    Refuse(kInvalidBatch, "a call takes only one of items, groups and row counts");
  }
  if (call.row_counts) return MakeCountedRequest(call, epilogue, mode);
  CheckGroupCount(call, kMaxListedGroups, "groups");
  GroupList list(call, epilogue, mode);
  for (std::size_t index = 0; index < call.batch_count; ++index) {
    try {
      list.Append(call.groups[index]);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("group {}: {}", index, error.what()));
    }
  }
  return list.Finish();
}

}  // namespace clgemm::runtime
