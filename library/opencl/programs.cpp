#include "library/opencl/programs.hpp"

#include <algorithm>
#include <vector>

#include "clgemm/error.hpp"
#include "library/opencl/info.hpp"

namespace clgemm::opencl {
namespace {

std::string BuildLog(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  const auto query = [&](std::size_t capacity, char* text) {
    return clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, capacity, text, &size);
  };
  if (query(0, nullptr) != CL_SUCCESS) return {};
  std::string log(size + 1, '\0');
  return query(log.size(), log.data()) == CL_SUCCESS ? TrimDriverText(log) : "";
}

void Build(cl_program program, cl_device_id device, const std::string& options,
           const std::string& step) {
  const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  Attempt attempt;
  attempt.options = options;
  attempt.code = status;
  attempt.reason = step + " failed with " + DescribeStatus(status);
  attempt.build_log = BuildLog(program, device);
  throw Error(status, attempt.reason, {attempt});
}

template <typename T>
std::vector<T> ProgramList(cl_program program, cl_program_info name, std::size_t count) {
  std::vector<T> list(count);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some lists hold handles, which are pointers.
  Check(
      clGetProgramInfo(program, name, count * sizeof(T), static_cast<void*>(list.data()), nullptr),
      "clGetProgramInfo");
  return list;
}

}  // namespace

Program BuildSource(const Place& place, const std::string& source, const std::string& options) {
  const char* text = source.c_str();
  const std::size_t length = source.size();
  cl_int status = CL_SUCCESS;
  Program program(clCreateProgramWithSource(place.context, 1, &text, &length, &status));
  Check(status, "clCreateProgramWithSource");
  Build(program.get(), place.device, options, "clBuildProgram");
  return program;
}

Program BuildBinary(const Place& place, std::string_view binary, const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t length = binary.size();
  cl_int status = CL_SUCCESS;
  Program program(clCreateProgramWithBinary(place.context, 1, &place.device, &length, &bytes,
                                            nullptr, &status));
  Check(status, "clCreateProgramWithBinary");
  Build(program.get(), place.device, options, "clBuildProgram of a binary");
  return program;
}

Kernel CreateKernel(cl_program program, std::string_view entry) {
  cl_int status = CL_SUCCESS;
  Kernel kernel(clCreateKernel(program, std::string(entry).c_str(), &status));
  Check(status, "clCreateKernel");
  return kernel;
}

KernelLimits QueryLimits(cl_kernel kernel, cl_device_id device, bool is_intels) {
  constexpr cl_kernel_work_group_info kSpillMemorySizeIntel = 0x4109;
  const auto ask = [&](cl_kernel_work_group_info name, auto value) {
    clGetKernelWorkGroupInfo(kernel, device, name, sizeof(value), &value, nullptr);
    return value;
  };
  // Intel counts spills apart, and for all the 8 or more work-items of a thread together.
  const cl_ulong apart = is_intels ? ask(kSpillMemorySizeIntel, cl_ulong{0}) / 8 : 0;
  return {ask(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{0}),
          ask(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{0}) + apart};
}

std::string ReadBinary(cl_program program, cl_device_id device) {
  // A program from source lists every device of its context, whichever it was built for.
  const auto count = Info<cl_uint>(program, CL_PROGRAM_NUM_DEVICES);
  const auto devices = ProgramList<cl_device_id>(program, CL_PROGRAM_DEVICES, count);
  const auto sizes = ProgramList<std::size_t>(program, CL_PROGRAM_BINARY_SIZES, count);
  // If only one has a binary, it is ours: PoCL puts it first whichever device it is for, and a
  // sub-device may be listed as its parent.
  const auto has_binary = [](std::size_t size) { return size > 0; };
  const auto index =
      static_cast<std::size_t>(std::ranges::count_if(sizes, has_binary) == 1
                                   ? std::ranges::find_if(sizes, has_binary) - sizes.begin()
                                   : std::ranges::find(devices, device) - devices.begin());
  if (index >= count || sizes[index] == 0) return {};

  // Not every driver skips a null destination, so each gets a real one.
  std::vector<std::string> binaries(count);
  std::vector<char*> destinations(count);
  for (std::size_t each = 0; each < count; ++each) {
    binaries[each].resize(sizes[each]);
    destinations[each] = binaries[each].data();
  }
  Check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(char*),
                         static_cast<void*>(destinations.data()), nullptr),
        "clGetProgramInfo");
  return std::move(binaries[index]);
}

}  // namespace clgemm::opencl
