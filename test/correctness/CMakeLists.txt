# Results of every family and type against the testbed's reference; settings.hpp scales it.
clgemm_add_test(correctness_test
  SOURCES emulated_test.cpp large_matrix_test.cpp many_launches_test.cpp random_test.cpp round.cpp
          settings.cpp special_values_test.cpp style.cpp subject.cpp
  DEPENDS clgemm_test_gemm clgemm_test_samples
  LABELS device
  TIMEOUT 1200)

# What a CPU's users get runs apart, with the PoCL settings that they have; see settings.cpp.
set(on_cpus "*/packed_*:*/streamed_*:*/general_cpu_*:*/reference_*:*/selected_*")
get_test_property(correctness_test ENVIRONMENT_MODIFICATION environment)
set_tests_properties(correctness_test PROPERTIES ENVIRONMENT "GTEST_FILTER=-${on_cpus}")
add_test(NAME correctness_test.cpu COMMAND correctness_test --gtest_filter=${on_cpus})
set_tests_properties(correctness_test.cpu PROPERTIES
  LABELS "correctness;device" TIMEOUT 1200 ENVIRONMENT POCL_WORK_GROUP_METHOD=loopvec
  ENVIRONMENT_MODIFICATION "${environment}")
# Its suite has the name of the testbed's generator, which the other files use.
set_source_files_properties(random_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
