# The C API and the drop-ins, by our own tests and by other projects' test programs.

# These test interfaces, and each pair of a type and transposes is a kernel to compile. So they run
# the variant that compiles fastest, except where noted; scripts/test-outside.sh runs them all.
set(one_variant ENVIRONMENT CLGEMM_VARIANT=reference)

set(sources c_api_test.cpp clblas_test.cpp)
set(libraries clgemm clgemm_clblas clgemm_test_routines)
find_path(CLGEMM_CLBLAST_HEADERS clblast_c.h)
if(CLGEMM_CLBLAST_HEADERS)
  list(APPEND sources clblast_test.cpp)
  list(APPEND libraries clgemm_clblast)
endif()
clgemm_add_test(compat_test SOURCES ${sources} DEPENDS ${libraries} LABELS device ${one_variant})
if(CLGEMM_CLBLAST_HEADERS)
  target_include_directories(compat_test SYSTEM PRIVATE "${CLGEMM_CLBLAST_HEADERS}")
endif()

if(APPLE)
  return()
endif()

add_library(clblas_behind SHARED clblas_behind.c)
add_executable(clblas_behind_program clblas_behind.c)
target_compile_definitions(clblas_behind_program PRIVATE PROGRAM CL_TARGET_OPENCL_VERSION=120)
target_include_directories(clblas_behind_program PRIVATE
  "$<TARGET_PROPERTY:clgemm_clblas,INTERFACE_INCLUDE_DIRECTORIES>")
if(WIN32)
  set_target_properties(clblas_behind PROPERTIES
    PREFIX "" OUTPUT_NAME clBLAS_real WINDOWS_EXPORT_ALL_SYMBOLS ON)
  add_dependencies(clblas_behind_program clblas_behind)
  target_link_libraries(clblas_behind_program PRIVATE clgemm_clblas)
  add_test(NAME clblas.behind COMMAND clblas_behind_program)
  return()
endif()

set_target_properties(clblas_behind PROPERTIES
  OUTPUT_NAME clBLAS SOVERSION 2 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/behind")
target_link_libraries(clblas_behind_program PRIVATE clblas_behind OpenCL::OpenCL)
clgemm_add_command_test(clblas.behind OUTSIDE clblas_behind_program
  COMMAND clblas_behind_program ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:clgemm_clblas_front>)

clgemm_add_test(cblas_test SOURCES cblas_router_test.cpp cblas_test.cpp
  DEPENDS clgemm_cblas clgemm_cblas_router clgemm_test_driver LABELS device ${one_variant})

# add_module(<name> <source> [<definition>]): cblas_test gets its path as <NAME>.
function(add_module name source)
  add_library(${name} MODULE ${source})
  clgemm_set_defaults(${name})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
  string(TOUPPER ${name} macro)
  target_compile_definitions(cblas_test PRIVATE ${macro}="$<TARGET_FILE:${name}>")
  add_dependencies(cblas_test ${name})
endfunction()
add_module(wrapper_blas wrapper_blas.cpp INTEGER=std::int32_t)
add_module(wrapper_blas_64 wrapper_blas.cpp INTEGER=std::int64_t)
add_module(eager_plugin eager_plugin.cpp)

find_program(CLGEMM_NETLIB_TESTER xblat3s PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas")
get_filename_component(testers "${CLGEMM_NETLIB_TESTER}" DIRECTORY)
foreach(precision s d c z)
  set(environment ${one_variant})
  if(precision STREQUAL s)  # With the variants that users get.
    set(environment "")
  endif()
  clgemm_add_command_test(netlib.${precision} OUTSIDE "${CLGEMM_NETLIB_TESTER}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/netlib.sh" $<TARGET_FILE:clgemm_cblas> "${testers}"
            ${precision}
    ${environment})
endforeach()

# Of the other routines, a cut that has each kind of argument.
foreach(routine xgemm xgemmbatched xgemmstridedbatched xaxpy xdotc xamax xhemv xhemm xher2k xtrsm)
  find_program(CLGEMM_CLBLAST_${routine} clblast_test_${routine})
  clgemm_add_command_test(clblast.${routine} OUTSIDE "${CLGEMM_CLBLAST_${routine}}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/clblast_programs.sh" $<TARGET_FILE:clgemm_clblast>
            "${CLGEMM_CLBLAST_${routine}}"
    ${one_variant})
endforeach()
