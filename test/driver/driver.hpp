// Steers the OpenCL layer of layer.cpp, through which the real driver can be made to misbehave.
// A program that links this loads the layer by itself, and passes it on to its children.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace clgemm::test {

/// An OpenCL call on its way to the driver. What does not apply to it is empty.
struct DriverCall {
  std::string_view function{};
  cl_context context = nullptr;      ///< Of a new buffer, program or queue.
  cl_command_queue queue = nullptr;  ///< Of a launch.
  std::string source{};              ///< Of a program from source that is created or built.
  std::string binary{};              ///< Likewise, from a binary.
  std::string options{};             ///< Of a build.
  std::string kernel{};              ///< The function of a kernel that is created or launched.
  cl_uint query = 0;                 ///< Of clGetProgramInfo.
  std::size_t bytes = 0;             ///< Of a new buffer.
  bool makes_event = false;          ///< Of a launch.

  bool IsSourceBuild() const { return function == "clBuildProgram" && !source.empty(); }
  bool IsLaunch() const { return function == "clEnqueueNDRangeKernel"; }
};

/// Each function is called under one lock, so it may keep state, but must not call OpenCL.
struct Faults {
  /// Sees every call but those that release. Any status but CL_SUCCESS fails the call with it.
  std::function<cl_int(const DriverCall&)> refuse{};
  std::function<void(std::string& source)> edit_source{};
  /// Changes, in place, a binary that the driver hands out.
  std::function<void(std::string& binary)> edit_binary{};
  /// Answers in the place of the driver's, as TextInfo and ValueInfo make them.
  std::map<cl_device_info, std::string> device_info{};
  std::map<cl_platform_info, std::string> platform_info{};
  std::map<cl_kernel_work_group_info, std::string> kernel_info{};
};

inline std::string TextInfo(const std::string& text) { return text + '\0'; }

template <typename T>
std::string ValueInfo(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// References that the program holds, by kind of object: "context", "event" and so on.
using References = std::map<std::string, int>;

class Driver {
 public:
  virtual void SetFaults(Faults faults) = 0;
  /// Calls of that function since the program began, refused ones included.
  virtual int Count(std::string_view function) const = 0;
  virtual References HeldReferences() const = 0;

 protected:
  ~Driver() = default;
};

/// Throws std::runtime_error if the OpenCL loader has not taken the layer.
Driver& TheDriver();

/// Answers as NVIDIA's driver does for a GPU of that compute capability. The compiler stays what it
/// is.
Faults PoseAsNvidia(cl_uint major_version);

/// Makes the real compiler refuse a source, with `message` in its log.
void MakeUnbuildable(std::string& source, const std::string& message);

/// Makes a source's kernel build and run, but multiply by a wrong alpha.
void Miscompile(std::string& source);

}  // namespace clgemm::test
