# The manual's examples. test/examples runs them and checks what they print.

foreach(source minimal.cpp batched_layer.cpp verified_gemm.cpp c_api.c clblas_program.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF CXX_EXTENSIONS OFF)
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic
      $<$<BOOL:${CLGEMM_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
  if(name STREQUAL clblas_program)
    target_link_libraries(${name} PRIVATE clgemm::clBLAS)
  else()
    target_link_libraries(${name} PRIVATE clgemm::clgemm)
  endif()
endforeach()
