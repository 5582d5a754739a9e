#include "library/compat/cblas/settings.hpp"

#include <charconv>
#include <cstdio>

#include "library/opencl/devices.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cblas {
namespace {

std::optional<std::size_t> ParseCount(const std::string& text) {
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  return error == std::errc() && stop == end ? std::optional(count) : std::nullopt;
}

template <typename Parse>
std::optional<std::size_t> ReadNumber(const std::string& name, Parse parse, const char* expected) {
  const std::optional<std::string> text = platform::GetEnv(name);
  if (!text) return std::nullopt;
  if (const auto number = parse(*text)) return static_cast<std::size_t>(*number);
  Print(name + " is ignored: \"" + *text + "\" is not " + expected);
  return std::nullopt;
}

std::optional<std::size_t> ReadLocalRank() {
  if (opencl::IsDeviceIndex(platform::GetEnv("CLGEMM_DEVICE").value_or(""))) return std::nullopt;
  // Open MPI, MVAPICH, MPICH and Intel MPI, Cray's PALS; last Slurm, inside which those may run.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const auto rank = ReadNumber(name, ParseCount, "a rank")) return rank;
  }
  return std::nullopt;
}

Settings ReadSettings() {
  Settings settings;
  settings.threshold = ReadNumber("CLGEMM_CBLAS_THRESHOLD", ParseCount, "a whole number");
  settings.memory_limit =
      ReadNumber("CLGEMM_CBLAS_MEMORY_LIMIT", platform::ParseByteCount, "a size such as 512M");
  settings.host_blas = platform::GetEnv("CLGEMM_CBLAS_HOST_BLAS");
  settings.report = platform::GetEnvFlag("CLGEMM_CBLAS_REPORT", false);
  settings.strict = platform::GetEnvFlag("CLGEMM_STRICT", false);
  settings.local_rank = ReadLocalRank();
  return settings;
}

}  // namespace

const Settings& GetSettings() {
  // Never destroyed, since programs may multiply in their own exit handlers.
  static const Settings* const settings = new Settings(ReadSettings());
  return *settings;
}

void Print(const std::string& message) {
  std::fprintf(stderr, "clgemm-cblas: %s\n", message.c_str());
}

}  // namespace clgemm::cblas
