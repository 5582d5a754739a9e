clgemm_add_layer(clgemm_test_samples SOURCES samples.cpp DEPENDS clgemm_autogemm clgemm_fmt)

clgemm_add_test(autogemm_test
  SOURCES cpu_test.cpp emit_test.cpp general_test.cpp hardware_test.cpp
          mixed_test.cpp plan_test.cpp ptx_test.cpp selection_test.cpp variant_test.cpp
  DEPENDS clgemm_test_samples)

# Kernels for hardware that is not here go through whichever offline compilers are.
if(NOT CMAKE_CROSSCOMPILING)
  clgemm_add_test(offline_test SOURCES offline_test.cpp DEPENDS clgemm_select clgemm_test_samples
    TIMEOUT 1800)
  find_program(CLGEMM_OFFLINE_CLANG NAMES clang-19)
  find_program(CLGEMM_PTXAS NAMES ptxas PATHS /usr/local/cuda/bin)
  find_file(CLGEMM_LIBCLC NAMES nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/share/clc)
  target_compile_definitions(offline_test PRIVATE
    AMD_BUILTINS="${CMAKE_CURRENT_SOURCE_DIR}/amd_builtins.cl")
  foreach(tool OFFLINE_CLANG PTXAS LIBCLC)
    target_compile_definitions(offline_test PRIVATE
      "${tool}=\"$<$<BOOL:${CLGEMM_${tool}}>:${CLGEMM_${tool}}>\"")
  endforeach()
endif()
