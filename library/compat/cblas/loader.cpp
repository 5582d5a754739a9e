#include "library/compat/cblas/loader.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <span>

namespace clgemm::cblas {

std::vector<LoadedObject> LoadedObjects() {
  std::vector<LoadedObject> objects;
  const auto add = [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
    LoadedObject object{info->dlpi_name, UINTPTR_MAX, 0};
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
      object.start = std::min(object.start, start);
      object.end = std::max<std::uintptr_t>(object.end, start + segment.p_memsz);
    }
    static_cast<std::vector<LoadedObject>*>(list)->push_back(object);
    return 0;
  };
  dl_iterate_phdr(add, &objects);
  return objects;
}

bool IsCalledByLoader() {
  static const LoadedObject* const loader = [] {
    const std::vector<LoadedObject> objects = LoadedObjects();
    const auto found = std::ranges::find(objects, getauxval(AT_BASE), &LoadedObject::start);
    return new LoadedObject(found == objects.end() ? LoadedObject{} : *found);
  }();
  bool found = false;
  const auto visit = [](_Unwind_Context* frame, void* result) {
    if (!loader->Holds(static_cast<std::uintptr_t>(_Unwind_GetIP(frame)))) return _URC_NO_REASON;
    *static_cast<bool*>(result) = true;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &found);
  return found;
}

}  // namespace clgemm::cblas
