clgemm_add_test(platform_test
  SOURCES child_process_test.cpp files_test.cpp system_test.cpp
  DEPENDS clgemm_test_children)
