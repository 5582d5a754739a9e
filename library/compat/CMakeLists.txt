# Drop-in replacements for other libraries' routines. They are always shared, and live in a folder
# of their own so that they shadow nothing by accident.

# clgemm_add_drop_in(<target> <file name> <name in clgemm::> <source>...)
function(clgemm_add_drop_in target file_name export_name)
  add_library(${target} SHARED ${ARGN})
  add_library(clgemm::${export_name} ALIAS ${target})
  clgemm_set_defaults(${target})
  target_link_libraries(${target} PRIVATE clgemm)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    EXPORT_NAME ${export_name}
    LIBRARY_OUTPUT_DIRECTORY "${clgemm_BINARY_DIR}/lib/clgemm"
    INSTALL_RPATH "${CLGEMM_ORIGIN}/..")
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${exports}")
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

clgemm_add_drop_in(clgemm_clblas clBLAS clBLAS clblas/clblas.cpp)
set_target_properties(clgemm_clblas PROPERTIES VERSION 2.12.0 SOVERSION 2)
target_include_directories(clgemm_clblas PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/clblas/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/clgemm/clblas>")
target_link_libraries(clgemm_clblas PUBLIC OpenCL::OpenCL PRIVATE ${CMAKE_DL_LIBS})

# The same under another name, so that preloading it does not hide the real library.
if(NOT WIN32)
  clgemm_add_drop_in(clgemm_clblas_front clblas-gemm clblas-gemm clblas/clblas.cpp)
  target_include_directories(clgemm_clblas_front PRIVATE clblas/include)
  target_link_libraries(clgemm_clblas_front PRIVATE ${CMAKE_DL_LIBS})
endif()

clgemm_add_drop_in(clgemm_clblast clblast-gemm clblast-gemm
  clblast/access_flags.cpp clblast/c_functions.cpp clblast/routines.cpp clblast/templates.cpp)

if(WIN32)
  include(Forwarders.cmake)
endif()

# Standing in front of another BLAS needs ELF's symbol lookup, which Windows and macOS lack.
if(NOT WIN32 AND NOT APPLE)
  clgemm_add_layer(clgemm_cblas_router SOURCES cblas/router.cpp)
  clgemm_add_drop_in(clgemm_cblas clgemm-cblas cblas
    cblas/arguments.cpp cblas/device_blas.cpp cblas/dispatch.cpp cblas/functions.cpp
    cblas/host_blas.cpp cblas/host_gemm.cpp cblas/loader.cpp cblas/process_state.cpp
    cblas/settings.cpp cblas/staging.cpp)
  target_link_libraries(clgemm_cblas PRIVATE
    clgemm_cblas_router clgemm_opencl clgemm_platform Threads::Threads)
endif()
