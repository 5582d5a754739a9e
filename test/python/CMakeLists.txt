# The Python package from the source tree, over the library that was just built.

if(NOT BUILD_SHARED_LIBS OR CMAKE_CROSSCOMPILING)
  return()
endif()

# scripts/test.sh makes the first. The one on the path need not have the system's packages.
if(NOT CLGEMM_TEST_PYTHON)
  set(CLGEMM_TEST_PYTHON NOTFOUND CACHE FILEPATH "A Python with PyOpenCL and pytest" FORCE)
  foreach(candidate "${clgemm_SOURCE_DIR}/build-tools/python-tests/bin/python"
                    python3 /usr/bin/python3 python)
    execute_process(COMMAND ${candidate} -c "import pyopencl, pytest, sys; print(sys.executable)"
      RESULT_VARIABLE status OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(status EQUAL 0)
      set(CLGEMM_TEST_PYTHON "${path}" CACHE FILEPATH "A Python with PyOpenCL and pytest" FORCE)
      break()
    endif()
  endforeach()
endif()

clgemm_add_command_test(python OUTSIDE "${CLGEMM_TEST_PYTHON}"
  COMMAND "${CLGEMM_TEST_PYTHON}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}"
  ENVIRONMENT "PYTHONPATH=${clgemm_SOURCE_DIR}/library/python"
              "CLGEMM_LIBRARY=$<TARGET_FILE:clgemm>"
              CLGEMM_VARIANT=reference)  # As in test/compat; one test runs the usual choice.
