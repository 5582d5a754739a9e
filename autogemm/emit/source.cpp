#include "autogemm/emit/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <stdexcept>

#include "autogemm/emit/embedded_file.hpp"

namespace clgemm {

std::span<const EmbeddedFile> EmbeddedKernelFiles();

namespace autogemm {
namespace {

std::string_view KernelFile(std::string_view path) {
  for (const EmbeddedFile& file : EmbeddedKernelFiles()) {
    if (file.path == path) return file.contents;
  }
  throw std::logic_error(fmt::format("no kernel file {} is embedded", path));
}

// Drivers get one self-contained text: their own #include would need files at run time. A file
// is pasted where it is first named, even under a false #if, so shared files are included outside.
void AppendKernelFile(const KernelSpec& spec, std::string_view path,
                      std::set<std::string>& included, std::string& source) {
  // A *.side.cl file is written once for A and B, and included for each with its own SIDE macro.
  if (!path.ends_with(".side.cl") && !included.emplace(path).second) return;
  const std::string generated = path == "generated" ? spec.source->generate(spec) : "";
  constexpr std::string_view kInclude = "#include \"";
  for (std::string_view rest = path == "generated" ? generated : KernelFile(path); !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(kInclude)) {
      line.remove_prefix(kInclude.size());
      AppendKernelFile(spec, line.substr(0, line.find('"')), included, source);
    } else {
      source.append(line).push_back('\n');
    }
  }
}

}  // namespace

std::string EmitSource(const KernelSpec& spec) {
  std::string source;
  for (const Constant& constant : spec.constants) {
    source += fmt::format("#define {} {}\n", constant.name, constant.value);
  }
  source += '\n';
  std::set<std::string> included;
  AppendKernelFile(spec, spec.source->file, included, source);
  return source;
}

}  // namespace autogemm
}  // namespace clgemm
