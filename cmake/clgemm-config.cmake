# find_package(clgemm) defines clgemm::clgemm and the drop-ins clgemm::clBLAS, clgemm::clblast-gemm
# and, except on Windows, clgemm::clblas-gemm; and on Linux clgemm::cblas.

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/clgemm-targets.cmake")
