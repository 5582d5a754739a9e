// Names one program exactly without spelling out its text, so that a warm call emits none.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clgemm::autogemm {

struct KernelSpec;

/// How much a kernel asks of a driver. The ladder only ever steps to the same tier or a lower one.
enum class Tier { kReference, kPortable, kVendorInstructions, kEditedBinary };

/// A kernel's body. Instances are static, and compared by address.
struct KernelTemplate {
  std::string_view entry;       ///< The __kernel function, the only one in its program.
  std::string_view file;        ///< Below autogemm/.
  Tier tier = Tier::kPortable;  ///< The least; a Constant may raise it.
  /// Writes what OpenCL C cannot say, in the place of `#include "generated"`.
  std::string (*generate)(const KernelSpec&) = nullptr;
  /// If set, the program is built in two stages: from source, and again from what this makes of
  /// the first stage's binary. The first stage computes garbage; it must never run or be cached.
  /// Throws std::runtime_error if the binary is not what it expects.
  std::string (*edit_binary)(std::string_view binary) = nullptr;
};

/// Becomes `#define name value`.
struct Constant {
  std::string_view name;  ///< A string literal.
  int value = 0;
  Tier tier = Tier::kReference;  ///< Of the code that a value other than 0 switches on.

  bool operator==(const Constant&) const = default;
};

struct KernelSpec {
  const KernelTemplate* source = nullptr;
  std::vector<Constant> constants{};
  std::string options{};  ///< Compiler options that make it faster; it is right without them.

  /// Throws std::out_of_range if there is no such constant.
  int Get(std::string_view name) const;
  bool operator==(const KernelSpec&) const = default;
};

Tier TierOf(const KernelSpec& spec);

struct KernelSpecHash {
  std::size_t operator()(const KernelSpec& spec) const;
};

}  // namespace clgemm::autogemm
