// A bad argument gets an error that names it and the numbers, and leaves C untouched.
#include <cstdint>
#include <utility>
#include <vector>

#include "test/api/staged.hpp"
#include "test/support/device.hpp"
#include "test/support/text.hpp"

namespace clgemm::test {
namespace {

class Arguments : public testing::Test {
 protected:
  // Checks the call as it stands, and puts it back in order for the next.
  void ExpectRefusal(int code, std::initializer_list<const char*> parts) {
    SCOPED_TRACE(*parts.begin());
    const std::optional<Error> error = staged_.TryRun();
    ASSERT_TRUE(error);
    EXPECT_EQ(error->code(), code) << error->what();
    for (const char* part : parts) EXPECT_TRUE(Mentions(error->what(), part));
    EXPECT_FALSE(error->output_modified());
    EXPECT_TRUE(staged_.IsUntouched());
    call_ = staged_.buffers.CallFor(staged_.product);
    options_ = {};
  }

  opencl::Buffer Allocate(std::size_t floats, cl_mem_flags flags = CL_MEM_READ_WRITE,
                          void* memory = nullptr) const {
    return opencl::Buffer(clCreateBuffer(context_, flags, floats * sizeof(float), memory, nullptr));
  }

  cl_context context_ = SharedDevice().context.get();
  Staged staged_{SharedDevice().queue.get()};  // 67 x 45 x 51
  Call& call_ = staged_.call;
  Options& options_ = staged_.options;
};

TEST_F(Arguments, LeadingDimensionsAreNamedAsTheCallerKnowsThem) {
  call_.a.ld = 66;
  ExpectRefusal(kInvalidLeadingDimensionA, {"lda is 66", "67"});
  call_.b.ld = 0;
  ExpectRefusal(kInvalidLeadingDimensionB, {"ldb is 0", "51"});
  call_.c.ld = 45;
  ExpectRefusal(kInvalidLeadingDimensionC, {"ldc is 45", "67"});

  call_.layout = Layout::kRowMajor;
  call_.a.ld = 50;
  ExpectRefusal(kInvalidLeadingDimensionA, {"lda is 50", "51", "row of A"});
  call_.layout = Layout::kRowMajor;
  call_.transpose_b = Transpose::kYes;
  call_.b.ld = 45;
  ExpectRefusal(kInvalidLeadingDimensionB, {"ldb is 45", "51"});
}

TEST_F(Arguments, ABufferNeedsOnlyTheElementsThatAreRead) {
  const opencl::Buffer enough = Allocate(38);
  const opencl::Buffer one_short = Allocate(37);
  call_.m = 3;
  call_.k = 4;
  call_.a = {enough.get(), 10, 5};
  EXPECT_NO_THROW(Explain(staged_.queue, call_));
  call_.a.buffer = one_short.get();
  ExpectRefusal(kBufferTooSmallA, {"buffer of A", "37 elements", "needs 38"});
}

TEST_F(Arguments, EachShortBufferIsNamed) {
  call_.b.offset = 1;
  ExpectRefusal(kBufferTooSmallB, {"buffer of B", "2295", "2296"});
  call_.c.ld = 68;
  ExpectRefusal(kBufferTooSmallC, {"buffer of C", "3015", "3059"});
  call_.layout = Layout::kRowMajor;
  ExpectRefusal(kBufferTooSmallA, {"buffer of A", "3417", "4473"});
  call_.batch_count = 2;
  call_.c.stride = 3015;
  ExpectRefusal(kBufferTooSmallC, {"buffer of C", "6030"});
  const opencl::Buffer bias = Allocate(67);
  options_.epilogue = {Bias::kPerRow, bias.get(), 1};
  ExpectRefusal(kInvalidEpilogue, {"the bias", "67 elements", "needs 68"});
}

TEST_F(Arguments, ScalesBiasesAndD) {
  const opencl::Buffer values = Allocate(66);
  options_.epilogue.row_scales = Scales{values.get()};
  ExpectRefusal(kInvalidEpilogue, {"the row scales", "66 elements", "needs 67"});
  options_.epilogue.column_scales = Scales{values.get(), 22};
  ExpectRefusal(kInvalidEpilogue, {"the column scales", "needs 67"});
  options_.epilogue.column_scales = Scales{};
  ExpectRefusal(kInvalidEpilogue, {"the column scales is null"});
  call_.n = 20;
  call_.batch_count = 2;
  call_.c.stride = 1400;
  options_.epilogue = {.bias = Bias::kPerColumn, .bias_buffer = values.get(), .bias_stride = 47};
  ExpectRefusal(kInvalidEpilogue, {"the bias", "needs 67"});
  options_.epilogue = {.bias = Bias::kPerRow, .bias_type = DataType::kHalf};
  ExpectRefusal(kInvalidEpilogue, {"float takes no bias of type half"});
  call_.input = DataType::kInt8;
  call_.output = DataType::kInt32;
  options_.epilogue.row_scales = Scales{values.get()};
  ExpectRefusal(kInvalidEpilogue, {"no scales, unless C is float"});

  call_.d = Matrix<void>{values.get(), 67};
  ExpectRefusal(kBufferTooSmallC, {"buffer of D", "needs 3015"});
  call_.d = Matrix<void>{call_.c.buffer, 66};
  ExpectRefusal(kInvalidLeadingDimensionC, {"ldd is 66"});
  call_.d = std::exchange(call_.c, {values.get(), 67});
  ExpectRefusal(kBufferTooSmallC, {"buffer of C", "needs 3015"});
  call_.a.svm.pointer = &call_;
  ExpectRefusal(kInvalidMatrixA, {"buffer of A is given, and so is a pointer"});
  call_.b = {.ld = 51, .svm = {&call_, 8}};
  ExpectRefusal(kBufferTooSmallB, {"shared virtual memory of B holds 2 elements"});
  call_.b = {.ld = 51, .svm = {reinterpret_cast<const char*>(&call_) + 2}};
  ExpectRefusal(kInvalidMatrixB, {"shared virtual memory of B is aligned to 2 bytes, but needs 4"});
}

TEST_F(Arguments, GroupsAreNamed) {
  std::vector<Group> groups = {
      {.m = 30, .n = 45, .k = 51}, {}, {.m = 37, .n = 9, .k = 5, .c_offset = 29}};
  const auto list = [&] {
    call_.groups = groups.data();
    call_.batch_count = groups.size();
  };
  list();
  ExpectRefusal(kInvalidBatch, {"groups 0 and 2 write the same elements of C", "37 x 9 at 29"});
  groups[2] = {.m = 37, .n = 9, .k = 5, .c_offset = 30, .ldb = 4};
  list();
  ExpectRefusal(kInvalidLeadingDimensionB, {"group 2: ldb is 4", "at least 5"});
  groups[2] = {.m = 37, .n = 46, .k = 5, .c_offset = 30, .ldb = 5};
  list();
  ExpectRefusal(kBufferTooSmallC, {"buffer of C", "needs 3082"});
  groups[1].k = SIZE_MAX;
  list();
  ExpectRefusal(kInvalidDimension, {"group 1: ", "with groups each is at most"});
  list();
  call_.row_counts = RowCounts{};
  ExpectRefusal(kInvalidBatch, {"only one of items, groups and row counts"});

  const opencl::Buffer counts = Allocate(3);
  call_.row_counts = RowCounts{counts.get(), 1};
  call_.batch_count = 3;
  ExpectRefusal(kInvalidBatch, {"the row counts", "3 elements", "needs 4"});
  call_.row_counts = RowCounts{counts.get()};
  call_.batch_count = 3;
  call_.b.stride = 1;
  ExpectRefusal(kBufferTooSmallB, {"buffer of B", "needs 2297"});
  call_.row_counts = RowCounts{counts.get()};
  call_.batch_count = 4097;
  ExpectRefusal(kInvalidBatch, {"batch_count is 4097", "at most 4096"});
}

TEST_F(Arguments, NullHandles) {
  call_.a.buffer = nullptr;
  ExpectRefusal(kInvalidMatrixA, {"buffer of A is null"});
  call_.b.buffer = nullptr;
  ExpectRefusal(kInvalidMatrixB, {"buffer of B is null"});
  call_.c.buffer = nullptr;
  ExpectRefusal(kInvalidMatrixC, {"buffer of C is null"});
  options_.epilogue.bias = Bias::kPerColumn;
  ExpectRefusal(kInvalidEpilogue, {"bias is null"});
  options_.wait_list = {nullptr};
  ExpectRefusal(CL_INVALID_EVENT_WAIT_LIST, {"event 0 of the wait list is null"});
  staged_.queue = nullptr;
  ExpectRefusal(CL_INVALID_COMMAND_QUEUE, {"queue is null"});
}

TEST_F(Arguments, HandlesOfAnotherContext) {
  const TestDevice other;
  const opencl::Buffer foreign = opencl::CreateBuffer(other.context.get(), 1 << 16);
  call_.b.buffer = foreign.get();
  ExpectRefusal(kInvalidMatrixB, {"buffer of B", "another context"});
  options_.workspace = foreign.get();
  ExpectRefusal(kInvalidWorkspace, {"workspace", "another context"});
  const Gate gate(other.context.get());
  options_.wait_list = {gate.Event()};
  ExpectRefusal(CL_INVALID_CONTEXT, {"wait list", "another context"});
}

TEST_F(Arguments, BuffersThatKernelsCannotUse) {
  const opencl::Buffer read_only = Allocate(4000, CL_MEM_READ_ONLY);
  const opencl::Buffer write_only = Allocate(4000, CL_MEM_WRITE_ONLY);
  call_.a.buffer = write_only.get();
  ExpectRefusal(kInvalidMatrixA, {"buffer of A is CL_MEM_WRITE_ONLY"});
  call_.c.buffer = read_only.get();
  ExpectRefusal(kInvalidMatrixC, {"buffer of C is CL_MEM_READ_ONLY"});
  options_.workspace = call_.c.buffer;
  ExpectRefusal(kInvalidWorkspace, {"workspace is also that of C"});

  call_.c.buffer = write_only.get();
  call_.beta = 0;
  EXPECT_NO_THROW(Explain(staged_.queue, call_));
  call_.beta = 1;
  ExpectRefusal(kInvalidMatrixC, {"buffer of C is CL_MEM_WRITE_ONLY"});

  std::vector<char> memory(16002);
  const opencl::Buffer askew = Allocate(4000, CL_MEM_USE_HOST_PTR, &memory[2]);
  call_.a.buffer = askew.get();
  ExpectRefusal(kInvalidMatrixA, {"aligned to 2 bytes", "needs 4"});
}

TEST_F(Arguments, SizesWhoseByteCountsOverflow) {
  constexpr std::size_t kHuge = std::size_t{1} << 32;
  call_.m = call_.k = call_.a.ld = call_.b.ld = call_.c.ld = kHuge;
  ExpectRefusal(kInvalidDimension, {"byte count of A overflows", "4294967296"});
  call_.c.offset = SIZE_MAX;
  ExpectRefusal(kInvalidDimension, {"byte count of C overflows"});
  call_.batch_count = 5;
  call_.b.stride = std::size_t{1} << 62;  // Four of them wrap to 0.
  ExpectRefusal(kInvalidDimension, {"byte count of B overflows"});
  call_.batch_count = SIZE_MAX;
  ExpectRefusal(kInvalidDimension, {"batch_count"});
  const BatchItem<AnyScalar> item{.a_offset = SIZE_MAX};
  call_.items = &item;
  ExpectRefusal(kInvalidDimension, {"byte count of A overflows"});
}

TEST_F(Arguments, OverlappingOutputs) {
  call_.batch_count = 2;
  ExpectRefusal(kInvalidBatch, {"items 0 and 1", "stride 0"});
  const std::vector<BatchItem<AnyScalar>> items = {
      {.c_offset = 10}, {.c_offset = 20}, {.c_offset = 86}};
  call_.m = 10;
  call_.items = items.data();
  call_.batch_count = 3;
  ExpectRefusal(kInvalidBatch, {"write the same elements of C", "86"});
}

TEST_F(Arguments, ValuesThatMeanNothing) {
  call_.transpose_b = static_cast<Transpose>(112);
  ExpectRefusal(kInvalidArgument, {"transpose_b is 112"});
  call_.layout = static_cast<Layout>(-1);
  ExpectRefusal(kInvalidArgument, {"layout is -1"});
  call_.output = DataType::kDouble;
  ExpectRefusal(kInvalidArgument, {"type float cannot give C of type double"});
  call_.alpha = {1, 2};
  ExpectRefusal(kInvalidArgument, {"alpha is (1, 2)"});
  call_.input = DataType::kInt8;
  call_.output = DataType::kInt32;
  call_.beta = 0.5;
  ExpectRefusal(kInvalidArgument, {"beta is (0.5, 0)", "int32"});
}

TEST_F(Arguments, EpiloguesThatATypeLacks) {
  call_.input = call_.output = DataType::kComplexFloat;
  options_.epilogue.activation = Activation::kRelu;
  ExpectRefusal(kInvalidEpilogue, {"complex-float takes no epilogue"});
  call_.input = DataType::kInt8;
  call_.output = DataType::kInt32;
  options_.epilogue.activation = Activation::kGelu;
  ExpectRefusal(kInvalidEpilogue, {"int8", "ReLU"});
  options_.epilogue.bias_buffer = call_.a.buffer;
  ExpectRefusal(kInvalidEpilogue, {"its bias is none"});
}

TEST_F(Arguments, VariantsThatCannotRun) {
  options_.variant = "fastest";
  ExpectRefusal(kInvalidArgument, {"\"fastest\"", "reference"});
  options_.variant = "tiled tile_m=7";
  ExpectRefusal(kInvalidArgument, {"tile_m", "cannot be 7"});
  options_.variant = "tiled tile_m=8 thread_m=16";
  ExpectRefusal(kInvalidArgument, {"cannot run float NN 67x45x51"});
}

}  // namespace
}  // namespace clgemm::test
