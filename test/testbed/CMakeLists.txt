clgemm_add_test(testbed_test SOURCES array_test.cpp check_test.cpp)
