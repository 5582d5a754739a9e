# The C++ API on a driver that behaves: BLAS's semantics, bad arguments, and the control calls.
clgemm_add_test(api_test
  SOURCES arguments_test.cpp control_test.cpp inputs_test.cpp layers_test.cpp semantics_test.cpp
  DEPENDS clgemm_test_gemm clgemm_runtime clgemm_shape_list
  LABELS device)
