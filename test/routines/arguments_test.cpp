// Bad arguments are refused with their cause, before anything is written.
#include <gtest/gtest.h>

#include <cstdint>

#include "clgemm/routines.h"
#include "test/routines/trial.hpp"
#include "test/support/text.hpp"

namespace clgemm::test {
namespace {

using enum Routine;

struct Attempted : RoutineCall {
  Options options;
};

void ExpectRefused(Routine routine, int code, std::string_view cause,
                   const std::function<void(Attempted&)>& spoil, DataType type = DataType::kFloat) {
  SCOPED_TRACE(cause);
  const Trial trial({.routine = routine, .type = type, .m = 5, .n = 7, .k = 3, .beta = 2});
  Attempted attempted{trial.call, {}};
  spoil(attempted);
  try {
    Run(SharedDevice().queue.get(), attempted, attempted.options);
    ADD_FAILURE() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code);
    EXPECT_TRUE(Mentions(error.what(), cause));
    EXPECT_FALSE(error.output_modified());
  }
  EXPECT_TRUE(trial.IsUntouched());
}

// The statement changes `call`.
#define SPOIL(statement) [&](Attempted& call) { statement; }

TEST(RoutineArguments, EnumeratorsAndOptions) {
  ExpectRefused(kGemv, kInvalidArgument, "routine is 25", SPOIL(call.routine = Routine{25}));
  ExpectRefused(kGemv, kInvalidArgument, "layout is 2", SPOIL(call.layout = Layout{2}));
  ExpectRefused(kTrsm, kInvalidArgument, "side is -1", SPOIL(call.side = Side{-1}));
  ExpectRefused(kTrsm, kInvalidArgument, "triangle is 2", SPOIL(call.triangle = Triangle{2}));
  ExpectRefused(kTrsm, kInvalidArgument, "diagonal is 2", SPOIL(call.diagonal = Diagonal{2}));
  ExpectRefused(kTrsm, kInvalidArgument, "transpose_a is 3",
                SPOIL(call.transpose_a = Transpose{3}));
  ExpectRefused(kGemmt, kInvalidArgument, "transpose_b is 3",
                SPOIL(call.transpose_b = Transpose{3}));
  ExpectRefused(kAxpy, kInvalidArgument, "not half", SPOIL(call.type = DataType::kHalf));
  ExpectRefused(kAxpy, kInvalidArgument, "type is 99", SPOIL(call.type = DataType{99}));
  ExpectRefused(kIamax, kInvalidArgument, "first_index is 2", SPOIL(call.first_index = 2));
  ExpectRefused(kTrsm, kInvalidArgument, "math_mode is 9",
                SPOIL(call.options.math_mode = MathMode{9}));
  ExpectRefused(kGemv, kInvalidEpilogue, "epilogue",
                SPOIL(call.options.epilogue.activation = Activation::kRelu));
  ExpectRefused(kGemv, kInvalidEpilogue, "epilogue",
                SPOIL(call.options.epilogue.bias_svm.pointer = &call));
  ExpectRefused(kSymm, kInvalidWorkspace, "workspace",
                SPOIL(call.options.workspace = call.a.buffer));
  ExpectRefused(kScal, CL_INVALID_EVENT_WAIT_LIST, "is null",
                SPOIL(call.options.wait_list = {nullptr}));
}

TEST(RoutineArguments, SharedVirtualMemory) {
  ExpectRefused(kSymm, kInvalidMatrixC, "C is in shared virtual memory",
                SPOIL(call.c.svm.pointer = &call));
  std::vector<float> values(2);
  const Matrix<float> a{.ld = 1, .svm = {values.data()}};
  const Matrix<float> b{.ld = 1, .svm = {&values[1]}};
  try {
    Trmm<float>(SharedDevice().queue.get(), Layout::kRowMajor, Side::kLeft, Triangle::kLower,
                Transpose::kNo, Diagonal::kNonUnit, 1, 1, 1.0F, a, b);
    ADD_FAILURE() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_TRUE(Mentions(error.what(), "is in shared virtual memory, which only GEMM takes"));
  }
}

TEST(RoutineArguments, WhatComplexUpdatesForbid) {
  const DataType type = DataType::kComplexFloat;
  ExpectRefused(kSyrk, kInvalidArgument, "conjugates",
                SPOIL(call.transpose_a = Transpose::kConjugate), type);
  ExpectRefused(kHer2k, kInvalidArgument, "does not conjugate",
                SPOIL(call.transpose_a = Transpose::kYes), type);
  ExpectRefused(kHerk, kInvalidArgument, "alpha is (1, 2)", SPOIL(call.alpha.imag(2)), type);
  ExpectRefused(kHer2k, kInvalidArgument, "beta is (2, 2)", SPOIL(call.beta.imag(2)), type);
  ExpectRefused(kAxpy, kInvalidArgument, "alpha is (1, 2)", SPOIL(call.alpha.imag(2)));
}

TEST(RoutineArguments, SizesAndIncrements) {
  ExpectRefused(kGemv, kInvalidLeadingDimensionA, "lda is 4, but must be at least 5",
                SPOIL(call.a.ld = 4));
  ExpectRefused(kTrsm, kInvalidLeadingDimensionB, "ldb is 4", SPOIL(call.b.ld = 4));
  ExpectRefused(kSyrk, kInvalidLeadingDimensionC, "ldc is 6", SPOIL(call.c.ld = 6));
  ExpectRefused(kGemv, kInvalidIncrementX, "increment of x is 0", SPOIL(call.x.increment = 0));
  ExpectRefused(kGer, kInvalidIncrementY, "increment of y is 0", SPOIL(call.y.increment = 0));
  ExpectRefused(kCopy, kInvalidIncrementY, "increment of y is 0", SPOIL(call.y.increment = 0));
  ExpectRefused(kDot, kInvalidDimension, "x overflows", SPOIL(call.n = SIZE_MAX));
  ExpectRefused(kCopy, kInvalidDimension, "y overflows", SPOIL(call.y.increment = PTRDIFF_MIN));
  ExpectRefused(kSymm, kInvalidDimension, "A overflows", SPOIL(call.a.ld = SIZE_MAX / 2));
  ExpectRefused(kNrm2, kInvalidDimension, "result overflows", SPOIL(call.result.offset = SIZE_MAX));
  ExpectRefused(kIamax, kInvalidDimension, "32 bits", SPOIL(call.n = std::size_t{UINT32_MAX} + 1));
}

TEST(RoutineArguments, Buffers) {
  ExpectRefused(kTrmm, kInvalidMatrixA, "A is null", SPOIL(call.a.buffer = nullptr));
  ExpectRefused(kSwap, kInvalidVectorX, "x is null", SPOIL(call.x.buffer = nullptr));
  ExpectRefused(kSymv, kInvalidVectorY, "y is null", SPOIL(call.y.buffer = nullptr));
  ExpectRefused(kAsum, kInvalidResult, "result is null", SPOIL(call.result.buffer = nullptr));
  ExpectRefused(kTrsv, kBufferTooSmallA, "A holds", SPOIL(call.a.offset += 2));
  ExpectRefused(kSyr2k, kBufferTooSmallB, "B holds", SPOIL(call.b.offset += 2));
  ExpectRefused(kSymm, kBufferTooSmallC, "C holds", SPOIL(call.c.offset += 2));
  ExpectRefused(kGemv, kBufferTooSmallX, "x holds", SPOIL(call.x.increment = -2));
  ExpectRefused(kAxpy, kBufferTooSmallY, "y holds", SPOIL(call.y.offset += 2));
  ExpectRefused(kDot, kBufferTooSmallResult, "result holds", SPOIL(call.result.offset += 2));

  const TestDevice other;
  const opencl::Buffer foreign = opencl::CreateBuffer(other.context.get(), 4096);
  ExpectRefused(kCopy, kInvalidVectorX, "another context", SPOIL(call.x.buffer = foreign.get()));
  // SYMM adds to what it has written, even if beta is 0.
  const opencl::Buffer unreadable(
      clCreateBuffer(SharedDevice().context.get(), CL_MEM_WRITE_ONLY, 4096, nullptr, nullptr));
  ExpectRefused(kSymm, kInvalidMatrixC, "CL_MEM_WRITE_ONLY",
                SPOIL(call.beta = 0; call.c.buffer = unreadable.get()));
}

TEST(RoutineArguments, InputsThatAreNotReadMayBeNull) {
  for (const Routine routine : {kAxpy, kGemv, kGer, kSymm, kSyr2k, kTrsm}) {
    Trial trial({.routine = routine, .m = 5, .n = 7, .k = 3, .alpha = 0, .beta = 2});
    trial.call.x.buffer = nullptr;
    if (routine != kGer) trial.call.a.buffer = nullptr;
    if (routine != kTrsm) trial.call.b.buffer = nullptr;
    EXPECT_TRUE(trial.RunsRight());
  }
}

TEST(RoutineArguments, TheCStructMustBeKnown) {
  cl_command_queue queue = SharedDevice().queue.get();
  EXPECT_EQ(clgemm_run(queue, nullptr, nullptr), CLGEMM_INVALID_ARGUMENT);
  clgemm_routine_call call = clgemm_default_routine_call(CLGEMM_COPY, CLGEMM_FLOAT);
  EXPECT_EQ(clgemm_run(queue, &call, nullptr), CLGEMM_SUCCESS);
  EXPECT_EQ(clgemm_run(nullptr, &call, nullptr), CL_INVALID_COMMAND_QUEUE);
  call.struct_size = 0;
  EXPECT_EQ(clgemm_run(queue, &call, nullptr), CLGEMM_INVALID_ARGUMENT);
  EXPECT_TRUE(Mentions(clgemm_last_error()->message, "clgemm_default_routine_call"));
}

}  // namespace
}  // namespace clgemm::test
