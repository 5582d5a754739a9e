# find_package(clBLAS) gives the drop-in, under the names that clBLAS's own package defines.

include(CMakeFindDependencyMacro)
find_dependency(clgemm CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../../cmake/clgemm" NO_DEFAULT_PATH)
if(NOT TARGET clBLAS)
  add_library(clBLAS INTERFACE IMPORTED)
  set_target_properties(clBLAS PROPERTIES INTERFACE_LINK_LIBRARIES clgemm::clBLAS)
endif()
get_target_property(CLBLAS_INCLUDE_DIRS clgemm::clBLAS INTERFACE_INCLUDE_DIRECTORIES)
set(CLBLAS_LIBRARIES clBLAS)
