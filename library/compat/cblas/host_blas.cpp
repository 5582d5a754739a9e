#include "library/compat/cblas/host_blas.hpp"

#include <dlfcn.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>

#include "library/compat/cblas/loader.hpp"
#include "library/compat/cblas/settings.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cblas {
namespace {

/// Also finds a BLAS that came with a module from dlopen, as Python's do, which the loader's own
/// search does not see. That BLAS then stays loaded.
void* FindInProcess(const std::string& name) {
  if (void* const next = platform::FindNextSymbol(name.c_str())) return next;
  for (const LoadedObject& object : LoadedObjects()) {
    if (object.path.empty() || object.Holds(&FindInProcess)) continue;
    void* const handle = dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    if (void* const symbol = dlsym(handle, name.c_str()); object.Holds(symbol)) return symbol;
    dlclose(handle);
  }
  return nullptr;
}

/// Some builds with 64-bit integers keep the plain names, so the BLAS is asked to copy a vector
/// whose length is 1 in its lower 32 bits, and negative as a whole.
bool Has64BitIntegers(void* function) {
  Dl_info library{};
  if (sizeof(void*) < 8 || std::endian::native != std::endian::little ||
      dladdr(function, &library) == 0) {
    return false;
  }
  using Integer = std::int64_t;
  const Integer length = 1 - (Integer{1} << 32);
  const Integer step = 1;
  const float one = 1;
  float copy = 0;
  if (void* const fortran = platform::LoadSymbol(library.dli_fname, "scopy_")) {
    using Copy = void(const Integer*, const float*, const Integer*, float*, const Integer*);
    reinterpret_cast<Copy*>(fortran)(&length, &one, &step, &copy, &step);
  } else if (void* const cblas = platform::LoadSymbol(library.dli_fname, "cblas_scopy")) {
    using Copy = void(Integer, const float*, Integer, float*, Integer);
    reinterpret_cast<Copy*>(cblas)(length, &one, step, &copy, step);
  } else {
    return false;
  }
  return copy == 0;
}

}  // namespace

HostBlas FindHostBlas(const Spelling& spelling, const std::string& routine) {
  const std::string fortran = spelling.prefix + routine + spelling.fortran_suffix;
  const std::string cblas = spelling.prefix + ("cblas_" + routine) + spelling.cblas_suffix;
  const bool says_64 = !std::string_view(spelling.cblas_suffix).empty();
  const bool is_plain = !says_64 && std::string_view(spelling.prefix).empty();

  HostBlas blas;
  const auto any = [&] { return blas.fortran != nullptr ? blas.fortran : blas.cblas; };
  if (const auto& library = GetSettings().host_blas) {
    blas = {platform::LoadSymbol(*library, fortran.c_str()),
            platform::LoadSymbol(*library, cblas.c_str())};
    static std::atomic_flag has_warned;
    if (any() == nullptr && is_plain && !has_warned.test_and_set()) {
      Print("CLGEMM_CBLAS_HOST_BLAS: \"" + *library + "\" cannot be loaded or has no " + routine);
    }
  }
  if (any() == nullptr) blas = {FindInProcess(fortran), FindInProcess(cblas)};
  blas.has_64_bit_integers = says_64 || (is_plain && any() != nullptr && Has64BitIntegers(any()));
  return blas;
}

}  // namespace clgemm::cblas
