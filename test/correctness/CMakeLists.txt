# Results of every family and type against the testbed's reference; settings.hpp scales it.
clgemm_add_test(correctness_test
  SOURCES emulated_test.cpp large_matrix_test.cpp many_launches_test.cpp random_test.cpp round.cpp settings.cpp
          special_values_test.cpp style.cpp subject.cpp
  DEPENDS clgemm_test_gemm clgemm_test_samples
  LABELS device
  SHARDS 2
  TIMEOUT 1200)
# Its suite has the name of the testbed's generator, which the other files use.
set_source_files_properties(random_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
