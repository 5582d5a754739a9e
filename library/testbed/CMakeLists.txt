# Data and checks for GEMM calls, shared by the tests, the tuner and the benchmark.
clgemm_add_layer(clgemm_testbed
  SOURCES array.cpp check.cpp describe.cpp device_operands.cpp operands.cpp product.cpp random.cpp
          reference.cpp
  DEPENDS clgemm_model clgemm_opencl clgemm_fmt)
set_target_properties(clgemm_testbed PROPERTIES EXCLUDE_FROM_ALL ON)
