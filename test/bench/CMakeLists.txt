if(NOT TARGET clblas-bench)
  return()
endif()

clgemm_add_test(bench_logic_test
  SOURCES report_test.cpp timing_test.cpp workload_test.cpp
  DEPENDS clgemm_bench_logic)

clgemm_add_test(bench_device_test
  SOURCES contest_test.cpp program_test.cpp session_test.cpp
  DEPENDS clgemm_bench_engines
  LABELS device)
add_dependencies(bench_device_test clblas-bench)

# Debian's Python is the one that sees python3-matplotlib. Without it, the test says that it skips.
find_program(CLGEMM_PLOT_PYTHON python3 HINTS /usr/bin)
if(CLGEMM_PLOT_PYTHON AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME bench_plot_test
    COMMAND "${CLGEMM_PLOT_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/plot_test.py"
            "$<TARGET_FILE:clblas-bench>")
  set_tests_properties(bench_plot_test PROPERTIES
    LABELS "bench;device" TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "CLGEMM_CACHE_DIR=${PROJECT_BINARY_DIR}/test-state/cache")
endif()
