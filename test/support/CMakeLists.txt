# What the suites share. clgemm_add_test links the first two.
clgemm_add_layer(clgemm_test_support
  SOURCES device.cpp scoped.cpp
  DEPENDS clgemm_opencl clgemm_platform clgemm_testbed GTest::gtest)
clgemm_add_layer(clgemm_test_main SOURCES main.cpp DEPENDS clgemm_test_support)

# Apart, so that suites of the lower layers build without the library.
clgemm_add_layer(clgemm_test_gemm SOURCES gemm_check.cpp DEPENDS clgemm_test_support clgemm)
