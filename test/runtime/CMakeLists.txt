# The runtime's parts, each by itself.
clgemm_add_test(runtime_test
  SOURCES bounded_cache_test.cpp known_answer_test.cpp ladder_test.cpp overlap_test.cpp
  DEPENDS clgemm_runtime
  LABELS device)
