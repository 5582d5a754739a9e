# Runs the manual's examples, and checks what they print.

function(test_example name expected)
  clgemm_add_command_test(example.${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected}" FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endfunction()

test_example(minimal "0 -1 22")
test_example(clblas_program "0 -1 22")
test_example(c_api "0.5 0 22.5.*leading dimension is too small: ")
test_example(batched_layer "0.5 0 22.5.*0.5 1.5 0")
# Their epilogue would cost a kernel that no other test shares.
set_property(TEST example.c_api example.batched_layer
  APPEND PROPERTY ENVIRONMENT CLGEMM_VARIANT=reference)
test_example(verified_gemm "variant  [a-z]+.*GFLOP/s for float 96x96x96, verified" 96)
