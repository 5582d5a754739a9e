// Multiplies two random square matrices, checks the result, and prints the device, the variant and
// the speed.
//
//   verified_gemm [SIZE]
//
// CLGEMM_DEVICE chooses the device by index or by part of its name, as it does for clblas-tune.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <algorithm>
#include <cctype>
#include <chrono>
#include <clgemm/clgemm.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

std::string Lower(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

// Of the devices that match, discrete GPUs come first.
cl::Device ChooseDevice(const std::string& wanted) {
  const bool is_index = !wanted.empty() && wanted.size() < 3 &&
                        wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> matches;
  int index = 0;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      const std::string names =
          device.getInfo<CL_DEVICE_NAME>() + "\n" + platform.getInfo<CL_PLATFORM_NAME>();
      if (is_index ? std::stoi(wanted) == index
                   : Lower(names).find(Lower(wanted)) != std::string::npos) {
        matches.push_back(device);
      }
      ++index;
    }
  }
  if (matches.empty()) throw std::runtime_error("no OpenCL device matches \"" + wanted + "\"");
  const auto merit = [](const cl::Device& device) {
    return std::tuple((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0,
                      device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_FALSE,
                      device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  };
  return *std::max_element(matches.begin(), matches.end(),
                           [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
}

std::vector<float> RandomValues(std::size_t count, std::mt19937& random) {
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(random);
  return values;
}

// For a square, column-major matrix.
std::vector<double> Times(const std::vector<float>& matrix, const std::vector<double>& x) {
  std::vector<double> y(x.size());
  for (std::size_t j = 0; j < x.size(); ++j) {
    for (std::size_t i = 0; i < x.size(); ++i) y[i] += matrix[i + j * x.size()] * x[j];
  }
  return y;
}

// Compares C x with A (B x) in double, which covers every element of C in O(n^2). With random
// signs in x, each row's rounding errors stay below n^1.5 epsilon, and a wrong element is near
// sqrt(n).
void Verify(const std::vector<float>& a, const std::vector<float>& b, const std::vector<float>& c,
            std::size_t size, std::mt19937& random) {
  std::vector<double> x(size);
  for (double& sign : x) sign = random() % 2 == 0 ? 1 : -1;
  const std::vector<double> got = Times(c, x);
  const std::vector<double> expected = Times(a, Times(b, x));
  const double bound = 16 * std::pow(size, 1.5) * std::numeric_limits<float>::epsilon();
  for (std::size_t i = 0; i < size; ++i) {
    if (!(std::abs(got[i] - expected[i]) <= bound)) {
      throw std::runtime_error("row " + std::to_string(i) + " of the result is wrong");
    }
  }
}

template <typename Action>
double BestSeconds(const Action& action) {
  double best = std::numeric_limits<double>::infinity();
  double total = 0;
  for (int run = 0; run < 50 && total < 0.5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
    total += taken.count();
  }
  return best;
}

void Run(const cl::Device& device, std::size_t size) {
  using clgemm::Matrix;
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);

  std::mt19937 random(std::random_device{}());
  std::vector<float> a = RandomValues(size * size, random);
  std::vector<float> b = RandomValues(size * size, random);
  std::vector<float> c(size * size);
  const cl::Buffer device_a(queue, a.begin(), a.end(), true);
  const cl::Buffer device_b(queue, b.begin(), b.end(), true);
  const cl::Buffer device_c(queue, c.begin(), c.end(), false);

  const clgemm::Call call =
      clgemm::MakeCall(clgemm::Layout::kColumnMajor, clgemm::Transpose::kNo, clgemm::Transpose::kNo,
                       size, size, size, 1.0f, Matrix<float>{device_a(), size},
                       Matrix<float>{device_b(), size}, 0.0f, Matrix<float>{device_c(), size});
  clgemm::Options options;
  options.math_mode = clgemm::MathMode::kFp32;  // Whatever CLGEMM_MATH_MODE says.
  const auto multiply = [&] {
    clgemm::Gemm(queue(), call, options);
    queue.finish();
  };

  clgemm::Prepare(queue(), call, options);  // So that the tuned kernels are what is timed.
  multiply();
  const double seconds = BestSeconds(multiply);
  cl::copy(queue, device_c, c.begin(), c.end());
  Verify(a, b, c, size, random);

  const clgemm::Explanation choice = clgemm::Explain(queue(), call, options);
  std::printf("device   %s\n", device.getInfo<CL_DEVICE_NAME>().c_str());
  std::printf("variant  %s\n", choice.variant.c_str());
  std::printf("reason   %s\n", choice.reason.c_str());
  std::printf("speed    %.1f GFLOP/s for float %zux%zux%zu, verified\n",
              2e-9 * std::pow(size, 3) / seconds, size, size, size);
  clgemm::ReleaseContext(context());
}

}  // namespace

int main(int argc, char** argv) {
  char* end = nullptr;
  const long size = argc > 1 ? std::strtol(argv[1], &end, 10) : 0;
  if (argc > 2 || (argc == 2 && (*end != '\0' || size < 1 || size > 32768))) {
    std::fprintf(stderr, "usage: verified_gemm [SIZE from 1 to 32768]\n");
    return 2;
  }
  try {
    const char* const wanted = std::getenv("CLGEMM_DEVICE");
    const cl::Device device = ChooseDevice(wanted != nullptr ? wanted : "");
    const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
    const std::size_t usual_size = is_gpu ? 4096 : 1024;
    Run(device, size > 0 ? static_cast<std::size_t>(size) : usual_size);
    return 0;
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "%s failed with %d; try clblas-tune doctor\n", error.what(), error.err());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
