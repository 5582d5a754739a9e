#include "test/routines/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <sstream>

#include "library/opencl/status.hpp"

namespace clgemm::test {

using testbed::Array;
using testbed::Value;
using enum Routine;

namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

bool IsAny(Routine routine, std::initializer_list<Routine> routines) {
  return std::ranges::count(routines, routine) > 0;
}

bool IsHermitian(const RoutineCall& call) {
  return IsAny(call.routine, {kHemv, kHemm, kHerk, kHer2k});
}

Value InType(DataType type, Value value) {
  return autogemm::IsComplex(type) ? value : value.real();
}

}  // namespace

struct Trial::Dense {
  Dense(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  Value& operator()(std::size_t i, std::size_t j) { return values[i + j * rows]; }
  Value operator()(std::size_t i, std::size_t j) const { return values[i + j * rows]; }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t i = 0; i < rows; ++i) visit(i, j);
    }
  }

  Dense Op(Transpose op) const {
    if (op == Transpose::kNo) return *this;
    Dense result(columns, rows);
    ForEach([&](std::size_t i, std::size_t j) {
      result(j, i) = op == Transpose::kYes ? (*this)(i, j) : std::conj((*this)(i, j));
    });
    return result;
  }

  Dense operator*(const Dense& right) const {
    Dense result(rows, right.columns);
    right.ForEach([&](std::size_t l, std::size_t j) {
      const Value factor = right(l, j);
      for (std::size_t i = 0; i < rows; ++i) result(i, j) += (*this)(i, l) * factor;
    });
    return result;
  }

  Dense operator*(Value factor) const {
    Dense result = *this;
    for (Value& value : result.values) value *= factor;
    return result;
  }

  Dense operator+(Dense right) const {
    for (std::size_t i = 0; i < values.size(); ++i) right.values[i] += values[i];
    return right;
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<Value> values;
};

RoutineCall RandomCall(Routine routine, DataType type, testbed::Random& random) {
  const auto transposes = {Transpose::kNo, Transpose::kYes, Transpose::kConjugate};
  const auto scalar = [&] {
    return InType(type, random.Pick<Value>({0, 1, -2, {0.5, -0.5}, {2, 2}, {-1, 1}}));
  };
  const auto small = [&] { return random.Chance(0.04) ? 0 : random.LogUniform(1, 20); };
  // Past 64 a triangle is cut into blocks, and past 128 into several levels of them.
  const auto large = [&] { return random.Chance(0.5) ? small() : random.Between(60, 270); };
  const auto increment = [&] { return random.Pick<std::ptrdiff_t>({1, 1, 2, 3, -1, -2}); };
  RoutineCall call{.routine = routine,
                   .type = type,
                   .layout = random.Pick({Layout::kRowMajor, Layout::kColumnMajor}),
                   .side = random.Pick({Side::kLeft, Side::kRight}),
                   .triangle = random.Pick({Triangle::kUpper, Triangle::kLower}),
                   .transpose_a = random.Pick(transposes),
                   .transpose_b = random.Pick(transposes),
                   .diagonal = random.Pick({Diagonal::kNonUnit, Diagonal::kUnit}),
                   .m = small(),
                   .n = large(),
                   .k = small() / 2,
                   .alpha = scalar(),
                   .beta = scalar(),
                   .x = {.increment = increment()},
                   .y = {.increment = increment()}};
  if (routine <= kIamin && random.Chance(0.3)) call.n = random.Between(4000, 13000);
  const bool takes_either = IsAny(routine, {kGemv, kGer, kGerc, kSymm, kHemm, kTrmm, kTrsm});
  if (takes_either && (call.side == Side::kLeft) != random.Chance(0.15)) std::swap(call.m, call.n);
  if (IsAny(routine, {kSymm, kHemm, kTrmm, kTrsm}) && random.Chance(0.1)) {
    call.m = random.Between(65, 80);
    call.n = random.Between(65, 80);
  }
  if (IsAny(routine, {kCopy, kAxpy, kDot}) && random.Chance(0.1)) call.x.increment = 0;
  if (IsAny(routine, {kSyrk, kSyr2k, kHerk, kHer2k}) && autogemm::IsComplex(type) &&
      call.transpose_a != Transpose::kNo) {
    call.transpose_a = IsHermitian(call) ? Transpose::kConjugate : Transpose::kYes;
  }
  if (routine == kHerk) call.alpha.imag(0);
  if (routine == kHerk || routine == kHer2k) call.beta.imag(0);
  return call;
}

std::string Describe(const RoutineCall& call) {
  const auto number = [](auto enumerator) { return static_cast<int>(enumerator); };
  std::ostringstream text;
  text << "routine " << number(call.routine) << " " << autogemm::NameOf(call.type) << ", layout "
       << number(call.layout) << ", side " << number(call.side) << ", triangle "
       << number(call.triangle) << ", transposes " << number(call.transpose_a)
       << number(call.transpose_b) << ", diagonal " << number(call.diagonal) << ", m " << call.m
       << ", n " << call.n << ", k " << call.k << ", alpha " << call.alpha << ", beta " << call.beta
       << ", increments " << call.x.increment << " and " << call.y.increment;
  return text.str();
}

opencl::Buffer Upload(const TestDevice& device, const Array& array) {
  return opencl::CreateBuffer(device.context.get(), array.bytes().size(), array.bytes().data());
}

Array Download(const TestDevice& device, cl_mem buffer, DataType type, std::size_t size) {
  Array array(type, size);
  opencl::Check(clEnqueueReadBuffer(device.queue.get(), buffer, CL_TRUE, 0, array.bytes().size(),
                                    array.bytes().data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
  return array;
}

Trial::Trial(const RoutineCall& given, const TestDevice& device)
    : call(given), device_(device), random_(given.m + 1000 * given.n + given.k) {
  if (call.routine <= kAxpy) {
    StageVectors();
  } else if (call.routine <= kIamin) {
    StageReduction();
  } else if (IsAny(call.routine, {kGemv, kSymv, kHemv})) {
    StageMatrixVector();
  } else if (IsAny(call.routine, {kGer, kGerc})) {
    StageRankOne();
  } else if (IsAny(call.routine, {kSymm, kHemm})) {
    StageSymmetric();
  } else if (IsAny(call.routine, {kTrsv, kTrmm, kTrsm})) {
    StageTriangular();
  } else {
    StageUpdate();
  }
  for (Operand& operand : operands_) {
    operand.buffer = Upload(device, operand.before);
    *operand.handle = operand.buffer.get();
  }
}

testing::AssertionResult Trial::IsRight() const { return Holds(&Operand::after); }
testing::AssertionResult Trial::IsUntouched() const { return Holds(&Operand::before); }

testing::AssertionResult Trial::RunsRight(const Options& options) const {
  Run(device_.queue.get(), call, options);
  return IsRight();
}

testing::AssertionResult Trial::Holds(Array Operand::*contents) const {
  // Only a norm's square root rounds.
  const double tolerance = call.routine == kNrm2 ? 8 * autogemm::FormatOf(call.type).roundoff : 0;
  const auto agree = [&](double got, double right) {
    return std::isnan(right) ? std::isnan(got)
                             : std::abs(got - right) <= tolerance * std::abs(right);
  };
  int number = 0;
  for (const Operand& operand : operands_) {
    const Array& right = operand.*contents;
    const Array got = Download(device_, operand.buffer.get(), right.type(), right.size());
    for (std::size_t i = 0; i < right.size(); ++i) {
      if (std::memcmp(got.Element(i), right.Element(i), right.element_size()) == 0) continue;
      if (agree(got.Get(i).real(), right.Get(i).real()) &&
          agree(got.Get(i).imag(), right.Get(i).imag())) {
        continue;
      }
      return testing::AssertionFailure()
             << Describe(call) << ": element " << i << " of operand " << number << " is "
             << got.Get(i) << ", not " << right.Get(i);
    }
    ++number;
  }
  return testing::AssertionSuccess();
}

Trial::Dense Trial::RandomDense(std::size_t rows, std::size_t columns) {
  const auto part = [&] { return static_cast<double>(random_.Between(0, 8)) - 4; };
  Dense dense(rows, columns);
  for (Value& value : dense.values) value = InType(call.type, Value{part(), part()});
  return dense;
}

Trial::Part Trial::StoredTriangle() const {
  return [lower = call.triangle == Triangle::kLower](std::size_t i, std::size_t j) {
    return lower ? i >= j : i <= j;
  };
}

Trial::Operand& Trial::Allocate(cl_mem& handle, DataType type, std::size_t size) {
  Operand& operand = operands_.emplace_back();
  operand.before = Array(type, std::max<std::size_t>(size + random_.Between(0, 1), 1));
  std::ranges::fill(operand.before.bytes(), std::byte{0xff});  // A NaN in every type.
  operand.after = operand.before;
  operand.handle = &handle;
  return operand;
}

Trial::Operand& Trial::Place(Matrix<void>& matrix, const Dense& values, bool is_read,
                             const Part& part) {
  const bool by_rows = call.layout == Layout::kRowMajor;
  const std::size_t length = by_rows ? values.columns : values.rows;
  const std::size_t lines = by_rows ? values.rows : values.columns;
  matrix.ld = length + random_.Pick<std::size_t>({0, 0, 1, 4});
  matrix.offset = random_.Pick<std::size_t>({0, 0, 3, 8});
  Operand& operand = Allocate(matrix.buffer, call.type,
                              matrix.offset + (lines > 0 ? (lines - 1) * matrix.ld + length : 0));
  operand.position = [by_rows, matrix](std::size_t i, std::size_t j) {
    return matrix.offset + (by_rows ? i * matrix.ld + j : i + j * matrix.ld);
  };
  if (is_read) Expect(operand, values, part);
  operand.before = operand.after;
  return operand;
}

Trial::Operand& Trial::Place(Vector<void>& vector, const Dense& values, bool is_read) {
  const auto step = static_cast<std::size_t>(std::abs(vector.increment));
  const std::size_t last = std::max<std::size_t>(values.rows, 1) - 1;
  vector.offset = random_.Pick<std::size_t>({0, 0, 3, 8});
  Operand& operand = Allocate(vector.buffer, call.type, vector.offset + last * step + 1);
  operand.position = [vector, step, last](std::size_t i, std::size_t /*column*/) {
    return vector.offset + (vector.increment < 0 ? last - i : i) * step;
  };
  if (is_read) Expect(operand, values);
  operand.before = operand.after;
  return operand;
}

void Trial::Expect(Operand& operand, const Dense& values, const Part& part) {
  values.ForEach([&](std::size_t i, std::size_t j) {
    if (!part || part(i, j)) operand.after.Set(operand.position(i, j), values(i, j));
  });
}

Trial::Dense Trial::PlaceFactor(Matrix<void>& matrix, std::size_t rows, std::size_t columns,
                                Transpose op) {
  Dense factor = RandomDense(rows, columns);
  Place(matrix, factor.Op(op), call.alpha != 0.0);
  return factor;
}

Trial::Dense Trial::PlaceSymmetric(std::size_t order) {
  Dense a = RandomDense(order, order);
  a = a + a.Op(IsHermitian(call) ? Transpose::kConjugate : Transpose::kYes);
  Dense stored = a;
  for (std::size_t i = 0; i < order && IsHermitian(call); ++i) stored(i, i).imag(kNan);
  Place(call.a, stored, call.alpha != 0.0, StoredTriangle());
  return a;
}

// Returns op(A). Dividing by its diagonal is exact.
Trial::Dense Trial::PlaceTriangular(std::size_t order, bool is_read) {
  const bool unit = call.diagonal == Diagonal::kUnit;
  const Part triangle = StoredTriangle();
  Dense a = RandomDense(order, order);
  a.ForEach([&](std::size_t i, std::size_t j) {
    if (!triangle(i, j)) a(i, j) = 0;
    if (i != j) return;
    const auto pivot = random_.Pick<Value>({1, -2, {1, 1}, {2, -2}, {0, 4}});
    a(i, j) = unit || InType(call.type, pivot) == 0.0 ? 1 : InType(call.type, pivot);
  });
  Place(call.a, a, is_read,
        [&](std::size_t i, std::size_t j) { return i == j ? !unit : triangle(i, j); });
  return a.Op(call.transpose_a);
}

void Trial::StageVectors() {
  Dense x = RandomDense(call.n, 1);
  const Dense y = RandomDense(call.n, 1);
  if (call.x.increment == 0) std::ranges::fill(x.values, Value(3));
  Operand& x_operand = Place(call.x, x, call.routine != kAxpy || call.alpha != 0.0);
  if (call.routine == kScal) {
    if (call.x.increment > 0) Expect(x_operand, x * call.alpha);
    return;
  }
  Operand& y_operand = Place(call.y, y, call.routine != kCopy);
  Expect(y_operand, call.routine == kAxpy ? x * call.alpha + y : x);
  if (call.routine == kSwap) Expect(x_operand, y);
}

void Trial::StageReduction() {
  const auto size_of = [](Value value) { return std::abs(value.real()) + std::abs(value.imag()); };
  Dense x = RandomDense(call.n, 1);
  // The extremes come late and twice, so that a search must cross chunks and keep the first.
  for (int count = 0; count < 4 && call.n > 0; ++count) {
    x(random_.Between(0, call.n - 1), 0) = count % 2 == 0 ? -9 : 0.25;
  }
  if (call.routine == kIamin) std::ranges::replace(x.values, Value(0), Value(1));
  if (call.x.increment == 0) std::ranges::fill(x.values, Value(3));
  Place(call.x, x, true);

  DataType type = autogemm::NeedsFp64(call.type) ? DataType::kDouble : DataType::kFloat;
  Value result = 0;
  if (call.routine == kDot || call.routine == kDotc) {
    const Dense y = RandomDense(call.n, 1);
    Place(call.y, y, true);
    type = call.type;
    result = (x.Op(call.routine == kDot ? Transpose::kYes : Transpose::kConjugate) * y)(0, 0);
  } else if (call.routine == kNrm2) {
    result = std::sqrt((x.Op(Transpose::kConjugate) * x)(0, 0).real());
  } else if (call.routine == kAsum) {
    for (const Value value : x.values) result += call.x.increment > 0 ? size_of(value) : 0;
  } else {
    type = DataType::kInt32;
    const auto found = call.routine == kIamax ? std::ranges::max_element(x.values, {}, size_of)
                                              : std::ranges::min_element(x.values, {}, size_of);
    const auto index = static_cast<std::size_t>(found - x.values.begin()) + call.first_index;
    if (call.n > 0 && call.x.increment > 0) result = static_cast<double>(index);
  }
  call.result.offset = random_.Between(1, 3);
  Allocate(call.result.buffer, type, call.result.offset + 1).after.Set(call.result.offset, result);
}

void Trial::StageMatrixVector() {
  const bool transposed = call.transpose_a != Transpose::kNo;
  const Dense a = call.routine == kGemv
                      ? PlaceFactor(call.a, transposed ? call.n : call.m,
                                    transposed ? call.m : call.n, call.transpose_a)
                      : PlaceSymmetric(call.n);
  const Dense x = RandomDense(a.columns, 1);
  const Dense y = RandomDense(a.rows, 1);
  Place(call.x, x, call.alpha != 0.0);
  Operand& output = Place(call.y, y, call.beta != 0.0);
  if (a.columns > 0) Expect(output, a * x * call.alpha + y * call.beta);
}

void Trial::StageRankOne() {
  const Dense x = RandomDense(call.m, 1);
  const Dense y = RandomDense(call.n, 1);
  const Dense a = RandomDense(call.m, call.n);
  Place(call.x, x, call.alpha != 0.0);
  Place(call.y, y, call.alpha != 0.0);
  const Dense row = y.Op(call.routine == kGer ? Transpose::kYes : Transpose::kConjugate);
  Expect(Place(call.a, a, true), x * row * call.alpha + a);
}

void Trial::StageUpdate() {
  const Transpose mirror = IsHermitian(call) ? Transpose::kConjugate : Transpose::kYes;
  const Dense a = PlaceFactor(call.a, call.n, call.k, call.transpose_a);
  Dense product(0, 0);
  if (call.routine == kGemmt) {
    product = a * call.alpha * PlaceFactor(call.b, call.k, call.n, call.transpose_b);
  } else if (call.routine == kSyrk || call.routine == kHerk) {
    product = a * call.alpha * a.Op(mirror);
  } else {
    product = a * call.alpha * PlaceFactor(call.b, call.n, call.k, call.transpose_a).Op(mirror);
    product = product + product.Op(mirror);
  }
  Dense c = RandomDense(call.n, call.n);
  Dense stored = c;
  for (std::size_t i = 0; i < call.n && IsHermitian(call); ++i) {
    c(i, i).imag(0);
    stored(i, i).imag(kNan);
  }
  Operand& output = Place(call.c, stored, call.beta != 0.0, StoredTriangle());
  const bool changes = call.beta != 1.0 || (call.alpha != 0.0 && call.k > 0);
  if (changes) Expect(output, product + c * call.beta, StoredTriangle());
}

void Trial::StageSymmetric() {
  const bool left = call.side == Side::kLeft;
  const Dense a = PlaceSymmetric(left ? call.m : call.n);
  const Dense b = PlaceFactor(call.b, call.m, call.n, Transpose::kNo);
  const Dense c = RandomDense(call.m, call.n);
  Expect(Place(call.c, c, call.beta != 0.0), (left ? a * b : b * a) * call.alpha + c * call.beta);
}

void Trial::StageTriangular() {
  if (call.routine == kTrsv) {
    const Dense a = PlaceTriangular(call.n, true);
    const Dense x = RandomDense(call.n, 1);
    return Expect(Place(call.x, a * x, true), x);
  }
  const bool left = call.side == Side::kLeft;
  const bool reads = call.alpha != 0.0;
  const Dense a = PlaceTriangular(left ? call.m : call.n, reads);
  const Dense x = RandomDense(call.m, call.n);
  const Dense product = left ? a * x : x * a;
  const bool solves = call.routine == kTrsm;
  Expect(Place(call.b, solves ? product : x, reads), (solves ? x : product) * call.alpha);
}

}  // namespace clgemm::test
