# clgemm_add_command_test(<name> COMMAND <word>... [OUTSIDE <program>] [ENVIRONMENT <name=value>...])
#
# A test that needs a device and is no GoogleTest program, kept apart from the developer's settings
# as those are. OUTSIDE names another project's program that loads clgemm: the test gets the label
# "outside", and is listed as disabled if the program is missing or cannot load this build.
function(clgemm_add_command_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "OUTSIDE" "COMMAND;ENVIRONMENT")
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  set(labels device ${folder})
  add_test(NAME ${name} COMMAND ${test_COMMAND})

  if(DEFINED test_OUTSIDE)
    list(APPEND labels outside)
    if(NOT test_OUTSIDE)
      message(STATUS "The test ${name} is disabled: its program is not installed")
    endif()
    if(NOT test_OUTSIDE OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    endif()
  endif()

  set(state "${clgemm_BINARY_DIR}/test-state")
  list(PREPEND test_ENVIRONMENT
    "CLGEMM_CACHE_DIR=${state}/cache" "CLGEMM_DATABASE=${state}/tuning.json" CLGEMM_STRICT=1
    CLGEMM_MATH_MODE= CLGEMM_RECORD= CLGEMM_VARIANT=)
  set_tests_properties(${name} PROPERTIES
    LABELS "${labels}" TIMEOUT 600 ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()
