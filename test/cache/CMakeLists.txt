clgemm_add_test(cache_test
  SOURCES disk_cache_test.cpp mishaps_test.cpp
  DEPENDS clgemm_cache clgemm_test_children)
