// An OpenCL layer (OPENCL_LAYERS) that counts calls and references, and misbehaves as driver.hpp
// tells it to.

// The loader's table has its true types only with the newest headers.
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <tuple>
#include <type_traits>

#include "test/driver/driver.hpp"
#include "test/driver/other_gpus.hpp"

namespace clgemm::test {
namespace {

template <typename Handle>
constexpr const char* KindOf() {
  if (std::is_same_v<Handle, cl_context>) return "context";
  if (std::is_same_v<Handle, cl_command_queue>) return "queue";
  if (std::is_same_v<Handle, cl_mem>) return "buffer";
  if (std::is_same_v<Handle, cl_program>) return "program";
  return std::is_same_v<Handle, cl_kernel> ? "kernel" : "event";
}

class Layer final : public Driver {
 public:
  void SetFaults(Faults new_faults) override {
    const std::scoped_lock lock(mutex);
    faults = std::move(new_faults);
  }

  int Count(std::string_view function) const override {
    const std::scoped_lock lock(mutex);
    const auto found = counts_.find(function);
    return found != counts_.end() ? found->second : 0;
  }

  References HeldReferences() const override {
    const std::scoped_lock lock(mutex);
    References held = references_;
    std::erase_if(held, [](const auto& entry) { return entry.second == 0; });
    return held;
  }

  // `describe` runs only if somebody looks, so that a quiet layer allocates nothing.
  template <typename Describe>
  cl_int Judge(std::string_view function, const Describe& describe) {
    const std::scoped_lock lock(mutex);
    ++counts_[function];
    if (!faults.refuse) return CL_SUCCESS;
    DriverCall call{.function = function};
    describe(call);
    return faults.refuse(call);
  }

  template <typename Handle>
  void Hold(Handle handle, int change) {
    const std::scoped_lock lock(mutex);
    if (handle != nullptr) references_[KindOf<Handle>()] += change;
  }

  mutable std::mutex mutex;
  Faults faults;
  std::map<cl_program, DriverCall> programs;  // What each was made from.
  cl_icd_dispatch real{};
  cl_icd_dispatch hooked{};
  bool installed = false;

 private:
  std::map<std::string_view, int> counts_;
  References references_;
};

// Never destroyed: programs call OpenCL while they exit.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
Layer& layer = *new Layer;

// What is done about each function beyond counting and refusing, chosen by overloading on a tag.
template <auto Entry>
struct Function {};
#define FUNCTION(name) Function<&cl_icd_dispatch::name>

void Describe(DriverCall& /*call*/, auto /*function*/, auto... /*arguments*/) {}

void Describe(DriverCall& call, FUNCTION(clCreateBuffer), cl_context context, cl_mem_flags,
              std::size_t bytes, auto...) {
  call.context = context;
  call.bytes = bytes;
}

void Describe(DriverCall& call, FUNCTION(clBuildProgram), cl_program program, cl_uint,
              const cl_device_id*, const char* options, auto...) {
  const DriverCall& origin = layer.programs[program];
  call.context = origin.context;
  call.source = origin.source;
  call.binary = origin.binary;
  call.options = options != nullptr ? options : "";
}

void Describe(DriverCall& call, FUNCTION(clCreateKernel), cl_program program, const char* name,
              auto...) {
  call.source = layer.programs[program].source;
  call.binary = layer.programs[program].binary;
  call.kernel = name;
}

void Describe(DriverCall& call, FUNCTION(clGetProgramInfo), cl_program, cl_uint query, auto...) {
  call.query = query;
}

void Describe(DriverCall& call, FUNCTION(clEnqueueNDRangeKernel), cl_command_queue queue,
              cl_kernel kernel, auto... rest) {
  std::array<char, 256> name{};
  layer.real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  call.queue = queue;
  call.kernel = name.data();
  call.makes_event = std::get<sizeof...(rest) - 1>(std::tuple(rest...)) != nullptr;
}

template <auto Entry>
auto Forward(Function<Entry>, auto... arguments) {
  return (layer.real.*Entry)(arguments...);
}

std::optional<cl_int> Answer(const std::map<cl_uint, std::string>& answers, cl_uint query,
                             std::size_t size, void* value, std::size_t* size_needed) {
  const std::scoped_lock lock(layer.mutex);
  const auto found = answers.find(query);
  if (found == answers.end()) return std::nullopt;
  if (size_needed != nullptr) *size_needed = found->second.size();
  if (value == nullptr) return CL_SUCCESS;
  if (size < found->second.size()) return CL_INVALID_VALUE;
  std::memcpy(value, found->second.data(), found->second.size());
  return CL_SUCCESS;
}

cl_int Forward(FUNCTION(clGetDeviceInfo), cl_device_id device, auto... query) {
  const std::optional<cl_int> answer = Answer(layer.faults.device_info, query...);
  return answer ? *answer : layer.real.clGetDeviceInfo(device, query...);
}

cl_int Forward(FUNCTION(clGetPlatformInfo), cl_platform_id platform, auto... query) {
  const std::optional<cl_int> answer = Answer(layer.faults.platform_info, query...);
  return answer ? *answer : layer.real.clGetPlatformInfo(platform, query...);
}

// CLGEMM_TEST_COMPILER, "abort" or "hang", reaches every process, the library's helper too. It
// spares the reference kernel.
void CrashIfAsked(const std::string& source) {
  const char* const fault = std::getenv("CLGEMM_TEST_COMPILER");
  if (fault == nullptr || source.find("gemm_reference") != std::string::npos) return;
  std::fprintf(stderr, "the compiler will %s\n", fault);
  while (std::strcmp(fault, "hang") == 0) pause();
  std::abort();
}

cl_int Forward(FUNCTION(clGetKernelWorkGroupInfo), cl_kernel kernel, cl_device_id device,
               auto... query) {
  const std::optional<cl_int> answer = Answer(layer.faults.kernel_info, query...);
  return answer ? *answer : layer.real.clGetKernelWorkGroupInfo(kernel, device, query...);
}

cl_program Remember(cl_program program, DriverCall origin) {
  const std::scoped_lock lock(layer.mutex);
  layer.programs[program] = std::move(origin);
  return program;
}

cl_program Forward(FUNCTION(clCreateProgramWithSource), cl_context context, cl_uint count,
                   const char** texts, const std::size_t* lengths, cl_int* status) {
  std::string source;
  for (cl_uint index = 0; index < count; ++index) {
    const bool counted = lengths != nullptr && lengths[index] > 0;
    source.append(texts[index], counted ? lengths[index] : std::strlen(texts[index]));
  }
  if (const std::scoped_lock lock(layer.mutex); layer.faults.edit_source) {
    layer.faults.edit_source(source);
  }
  CrashIfAsked(source);
  const char* text = source.c_str();
  return Remember(layer.real.clCreateProgramWithSource(context, 1, &text, nullptr, status),
                  {.context = context, .source = source});
}

cl_program Forward(FUNCTION(clCreateProgramWithBinary), cl_context context, cl_uint count,
                   const cl_device_id* devices, const std::size_t* lengths,
                   const unsigned char** binaries, auto... statuses) {
  return Remember(
      layer.real.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses...),
      {.context = context, .binary = {reinterpret_cast<const char*>(binaries[0]), lengths[0]}});
}

cl_int Forward(FUNCTION(clGetProgramInfo), cl_program program, cl_uint query, std::size_t size,
               void* value, std::size_t* size_needed) {
  const cl_int status = layer.real.clGetProgramInfo(program, query, size, value, size_needed);
  if (status != CL_SUCCESS || query != CL_PROGRAM_BINARIES || size != sizeof(char*)) return status;
  std::size_t bytes = 0;
  layer.real.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(bytes), &bytes, nullptr);
  const std::scoped_lock lock(layer.mutex);
  if (!layer.faults.edit_binary) return status;
  char* const destination = *static_cast<char**>(value);
  std::string binary(destination, bytes);
  layer.faults.edit_binary(binary);
  binary.copy(destination, bytes);
  return status;
}

// Functions either return a status, with any new event last, or return a new object, with the
// status last.
template <auto Entry, typename Pointer = std::remove_reference_t<decltype(layer.real.*Entry)>>
struct Hook;

template <auto Entry, typename Result, typename... Arguments>
struct Hook<Entry, Result(CL_API_CALL*)(Arguments...)> {
  static inline std::string_view name;

  static Result CL_API_CALL Call(Arguments... arguments) {
    [[maybe_unused]] auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    const cl_int refusal = layer.Judge(
        name, [&](DriverCall& call) { Describe(call, Function<Entry>{}, arguments...); });
    if constexpr (std::is_same_v<Result, cl_int>) {
      const cl_int status =
          refusal != CL_SUCCESS ? refusal : Forward(Function<Entry>{}, arguments...);
      if constexpr (std::is_same_v<decltype(last), cl_event*>) {
        if (status == CL_SUCCESS && last != nullptr) layer.Hold(*last, 1);
      } else if constexpr (sizeof...(Arguments) == 1) {
        if (status == CL_SUCCESS && name.starts_with("clRetain")) layer.Hold(last, 1);
      }
      return status;
    } else {
      if (refusal != CL_SUCCESS && last != nullptr) *last = refusal;
      Result object = refusal != CL_SUCCESS ? nullptr : Forward(Function<Entry>{}, arguments...);
      layer.Hold(object, 1);
      return object;
    }
  }
};

template <auto Entry, typename Handle>
cl_int CL_API_CALL Release(Handle handle) {
  layer.Hold(handle, -1);
  if constexpr (std::is_same_v<Handle, cl_program>) {
    const std::scoped_lock lock(layer.mutex);
    layer.programs.erase(handle);
  }
  return (layer.real.*Entry)(handle);
}

void InstallHooks() {
#define HOOK(function)                                 \
  Hook<& cl_icd_dispatch::function>::name = #function; \
  layer.hooked.function = Hook<&cl_icd_dispatch::function>::Call
#define HOOK_LIFETIME(Object) \
  HOOK(clRetain##Object);     \
  layer.hooked.clRelease##Object = Release<&cl_icd_dispatch::clRelease##Object>
  HOOK_LIFETIME(Context);
  HOOK_LIFETIME(CommandQueue);
  HOOK_LIFETIME(MemObject);
  HOOK_LIFETIME(Program);
  HOOK_LIFETIME(Kernel);
  HOOK_LIFETIME(Event);
  HOOK(clGetPlatformInfo);
  HOOK(clGetDeviceInfo);
  HOOK(clGetContextInfo);
  HOOK(clGetCommandQueueInfo);
  HOOK(clGetMemObjectInfo);
  HOOK(clGetProgramInfo);
  HOOK(clGetProgramBuildInfo);
  HOOK(clGetEventInfo);
  HOOK(clGetEventProfilingInfo);
  HOOK(clCreateContext);
  HOOK(clCreateCommandQueue);
  HOOK(clCreateBuffer);
  HOOK(clCreateSubBuffer);
  HOOK(clCreateImage);
  HOOK(clCreateUserEvent);
  HOOK(clCreateProgramWithSource);
  HOOK(clCreateProgramWithBinary);
  HOOK(clBuildProgram);
  HOOK(clCreateKernel);
  HOOK(clGetKernelWorkGroupInfo);
  HOOK(clSetKernelArg);
  HOOK(clEnqueueNDRangeKernel);
  HOOK(clEnqueueNativeKernel);
  HOOK(clEnqueueReadBuffer);
  HOOK(clEnqueueWriteBuffer);
  HOOK(clEnqueueCopyBuffer);
  HOOK(clEnqueueFillBuffer);
  HOOK(clEnqueueMarker);
  HOOK(clEnqueueMarkerWithWaitList);
  HOOK(clEnqueueBarrierWithWaitList);
  HOOK(clEnqueueWaitForEvents);
  HOOK(clWaitForEvents);
  HOOK(clFlush);
  HOOK(clFinish);
}

}  // namespace
}  // namespace clgemm::test

using clgemm::test::layer;

extern "C" {

__attribute__((visibility("default"))) cl_int CL_API_CALL clGetLayerInfo(cl_layer_info query,
                                                                         std::size_t size,
                                                                         void* value,
                                                                         std::size_t* size_needed) {
  const std::map<cl_uint, std::string> answers = {
      {CL_LAYER_API_VERSION,
       clgemm::test::ValueInfo<cl_layer_api_version>(CL_LAYER_API_VERSION_100)}};
  return clgemm::test::Answer(answers, query, size, value, size_needed).value_or(CL_INVALID_VALUE);
}

__attribute__((visibility("default"))) cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                                      const cl_icd_dispatch* real,
                                                                      cl_uint* own_entries,
                                                                      const cl_icd_dispatch** own) {
  const std::size_t bytes = std::min(entries * sizeof(void*), sizeof(cl_icd_dispatch));
  std::memcpy(&layer.real, real, bytes);
  layer.hooked = layer.real;
  clgemm::test::InstallHooks();
  if (const char* gpu = std::getenv("CLGEMM_TEST_GPU")) layer.SetFaults(clgemm::test::PoseAs(gpu));
  layer.installed = true;
  *own_entries = static_cast<cl_uint>(bytes / sizeof(void*));
  *own = &layer.hooked;
  return CL_SUCCESS;
}

__attribute__((visibility("default"))) clgemm::test::Driver* ClgemmTestDriver() {
  return layer.installed ? &layer : nullptr;
}

}  // extern "C"
