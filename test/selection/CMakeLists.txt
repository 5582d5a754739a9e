clgemm_add_test(selection_test
  SOURCES emulation_test.cpp frugality_test.cpp ladder_test.cpp prediction_test.cpp
  DEPENDS clgemm_select clgemm_test_samples)
