# The runtime's parts, each by itself.
clgemm_add_test(runtime_test
  SOURCES backlog_test.cpp bounded_cache_test.cpp known_answer_test.cpp ladder_test.cpp overlap_test.cpp
          request_test.cpp
  DEPENDS clgemm_runtime
  LABELS device)
target_compile_definitions(runtime_test PRIVATE HELPER_PATH="$<TARGET_FILE:clgemm-helper>")
add_dependencies(runtime_test clgemm-helper)
