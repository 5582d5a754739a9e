#include "autogemm/hardware/recognition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace clgemm::autogemm {
namespace {

// Windows resets a GPU that drives a display after 2 s, and Linux is more patient, but for Mesa's
// driver of Mali.
constexpr double kUsualWatchdogSeconds = 2;
constexpr double kPanfrostWatchdogSeconds = 0.5;

// Mesa's names for AMD's chips, old and new.
constexpr auto kRadeonChips =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"polaris", "gfx803"},
                                                                  {"vega10", "gfx900"},
                                                                  {"raven", "gfx902"},
                                                                  {"vega12", "gfx904"},
                                                                  {"vega20", "gfx906"},
                                                                  {"arcturus", "gfx908"},
                                                                  {"mi100", "gfx908"},
                                                                  {"aldebaran", "gfx90a"},
                                                                  {"mi200", "gfx90a"},
                                                                  {"renoir", "gfx90c"},
                                                                  {"navi10", "gfx1010"},
                                                                  {"navi12", "gfx1011"},
                                                                  {"navi14", "gfx1012"},
                                                                  {"navi21", "gfx1030"},
                                                                  {"sienna_cichlid", "gfx1030"},
                                                                  {"navi22", "gfx1031"},
                                                                  {"navy_flounder", "gfx1031"},
                                                                  {"navi23", "gfx1032"},
                                                                  {"dimgrey_cavefish", "gfx1032"},
                                                                  {"vangogh", "gfx1033"},
                                                                  {"navi24", "gfx1034"},
                                                                  {"beige_goby", "gfx1034"},
                                                                  {"rembrandt", "gfx1035"},
                                                                  {"yellow_carp", "gfx1035"},
                                                                  {"raphael", "gfx1036"},
                                                                  {"navi31", "gfx1100"},
                                                                  {"navi32", "gfx1101"},
                                                                  {"navi33", "gfx1102"},
                                                                  {"phoenix", "gfx1103"},
                                                                  {"strix_halo", "gfx1151"},
                                                                  {"strix", "gfx1150"}});

std::string Lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The letters and digits after the first `marker`; empty if there are none.
std::string WordAfter(std::string_view text, std::string_view marker) {
  if (!Contains(text, marker)) return {};
  text.remove_prefix(text.find(marker) + marker.size());
  return std::string(
      text.substr(0, text.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz")));
}

// AMD's driver names a device "gfx90a:sramecc+:xnack-", and Mesa "Radeon (radeonsi, navi23, ...)".
std::string AmdArchitecture(std::string_view name) {
  if (const std::string number = WordAfter(name, "gfx"); !number.empty()) return "gfx" + number;
  for (const auto& [chip, architecture] : kRadeonChips) {
    if (Contains(name, chip)) return std::string(architecture);
  }
  return {};
}

void RecogniseAmd(const DriverAnswers& answers, std::string architecture, DeviceTraits& device) {
  device.architecture = std::move(architecture);
  const bool is_own_driver = device.platform.starts_with("AMD ");
  device.has_amd_builtins = is_own_driver;
  // Every board with one chip has the same name under AMD's driver.
  device.chip = answers.board_name;
  if (is_own_driver) device.max_work_items = (std::int64_t{1} << 32) - 1;
  if (!is_own_driver && device.architecture.starts_with("gfx1")) device.compute_units /= 2;
  for (const std::string_view without_display : {"gfx908", "gfx90a", "gfx94", "gfx95"}) {
    if (device.architecture.starts_with(without_display)) device.watchdog_seconds = 0;
  }
}

void RecogniseIntel(const DriverAnswers& answers, std::string_view name, DeviceTraits& device) {
  device.has_intel_matrix_extension =
      answers.HasExtension("cl_intel_subgroup_matrix_multiply_accumulate");
  // Mesa tells no sizes of sub-groups, but ends the name with the chip's code.
  const bool is_xe2 = answers.least_sub_group_size == 16 || Contains(name, "(bmg") ||
                      Contains(name, "(lnl") || Contains(name, "(ptl");
  const bool is_arc =
      device.has_intel_matrix_extension || Contains(name, "arc(tm)") || Contains(name, "(dg2");
  device.architecture = is_xe2 ? "xe2" : is_arc ? "xe-hpg" : "xe-lp";
  if (answers.device_id != 0) device.chip = fmt::format("{:#06x}", answers.device_id);
  // Intel's own driver counts execution units.
  if (device.platform.starts_with("Intel")) {
    const int usual = is_xe2 ? 8 : 16;
    device.compute_units /=
        answers.execution_units_per_core > 0 ? answers.execution_units_per_core : usual;
  }
}

std::string WithModel(std::string_view family, const std::string& model) {
  return model.empty() ? std::string(family) : fmt::format("{}-{}", family, model);
}

}  // namespace

bool DriverAnswers::HasExtension(std::string_view name) const {
  return Contains(' ' + extensions + ' ', fmt::format(" {} ", name));
}

void RecogniseGpu(const DriverAnswers& answers, DeviceTraits& device) {
  const std::string name = Lowercase(device.name);
  device.has_integer_dot_product = answers.HasExtension("cl_khr_integer_dot_product");
  device.watchdog_seconds = kUsualWatchdogSeconds;
  if (device.ptx_architecture > 0) {
    device.architecture = fmt::format("sm_{}", device.ptx_architecture);
    if (!answers.has_kernel_timeout) device.watchdog_seconds = 0;
  } else if (std::string amd = AmdArchitecture(name); !amd.empty()) {
    RecogniseAmd(answers, std::move(amd), device);
  } else if (Contains(name, "intel(r)")) {
    RecogniseIntel(answers, name, device);
  } else if (Contains(name, "mali-")) {
    device.architecture = WithModel("mali", WordAfter(name, "mali-"));
    if (Contains(name, "panfrost")) device.watchdog_seconds = kPanfrostWatchdogSeconds;
  } else if (Contains(name, "adreno")) {
    // Most share one name, and tell their model only in their version.
    device.chip = WordAfter(Lowercase(answers.version), "adreno(tm) ");
    device.architecture = WithModel("adreno", device.chip);
  } else if (name.starts_with("fd") &&
             name.find_first_not_of("0123456789", 2) == std::string::npos) {
    device.architecture = WithModel("adreno", name.substr(2));  // Mesa's "FD740".
  } else if (name.starts_with("apple ")) {
    device.architecture = WithModel("apple", WordAfter(name, "apple "));
  }
  // Mesa calls every GPU's local memory global.
  for (const std::string_view with_own : {"gfx", "xe", "apple"}) {
    if (device.architecture.starts_with(with_own)) device.local_memory_is_global = false;
  }
  device.compute_units = std::max(device.compute_units, 1);
}

}  // namespace clgemm::autogemm
