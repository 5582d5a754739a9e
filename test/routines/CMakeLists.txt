# The routines beside GEMM. Each pair of a type and transposes is a product to compile, so these run
# the variant that compiles fastest, except where a test says otherwise.
clgemm_add_layer(clgemm_test_routines SOURCES trial.cpp DEPENDS clgemm_test_support clgemm)

set(sources arguments_test.cpp numbers_test.cpp random_test.cpp)
set(libraries clgemm_test_routines)
if(NOT WIN32)
  list(APPEND sources drivers_test.cpp)
  list(APPEND libraries clgemm_test_driver clgemm_test_other_gpus)
endif()
clgemm_add_test(routines_test
  SOURCES ${sources} DEPENDS ${libraries} LABELS device ENVIRONMENT CLGEMM_VARIANT=reference)
