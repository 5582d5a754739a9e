// A routine's call with its operands and its right result. The operands are small whole numbers, so
// that every order of summation is exact. Whatever the routine must not read holds NaNs.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "clgemm/routines.hpp"
#include "library/testbed/random.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {

inline constexpr int kRoutineCount = static_cast<int>(Routine::kTrsm) + 1;

/// With any modes, sizes, scalars and increments that the routine takes.
RoutineCall RandomCall(Routine routine, DataType type, testbed::Random& random);

std::string Describe(const RoutineCall& call);

opencl::Buffer Upload(const TestDevice& device, const testbed::Array& array);

/// Reads through the device's queue.
testbed::Array Download(const TestDevice& device, cl_mem buffer, DataType type, std::size_t size);

class Trial {
 public:
  /// Gives the call buffers, offsets and leading dimensions.
  explicit Trial(const RoutineCall& given, const TestDevice& device = SharedDevice());

  /// Each looks at every element of every buffer, through the device's queue.
  testing::AssertionResult IsRight() const;
  testing::AssertionResult IsUntouched() const;

  testing::AssertionResult RunsRight(const Options& options = {}) const;

  RoutineCall call;

 private:
  struct Dense;
  using Part = std::function<bool(std::size_t row, std::size_t column)>;

  struct Operand {
    testbed::Array before;
    testbed::Array after;
    std::function<std::size_t(std::size_t row, std::size_t column)> position;
    opencl::Buffer buffer;
    cl_mem* handle = nullptr;
  };

  Dense RandomDense(std::size_t rows, std::size_t columns);
  Part StoredTriangle() const;
  Operand& Allocate(cl_mem& handle, DataType type, std::size_t size);
  Operand& Place(Matrix<void>& matrix, const Dense& values, bool is_read, const Part& part = {});
  Operand& Place(Vector<void>& vector, const Dense& values, bool is_read);
  static void Expect(Operand& operand, const Dense& values, const Part& part = {});
  Dense PlaceFactor(Matrix<void>& matrix, std::size_t rows, std::size_t columns, Transpose op);
  Dense PlaceSymmetric(std::size_t order);
  Dense PlaceTriangular(std::size_t order, bool is_read);

  void StageVectors();
  void StageReduction();
  void StageMatrixVector();
  void StageRankOne();
  void StageUpdate();
  void StageSymmetric();
  void StageTriangular();

  testing::AssertionResult Holds(testbed::Array Operand::*contents) const;

  const TestDevice& device_;
  testbed::Random random_;
  std::list<Operand> operands_;
};

}  // namespace clgemm::test
