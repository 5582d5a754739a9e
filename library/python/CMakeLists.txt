# The Python package is plain Python over the C API, so a wheel needs only the shared library and its
# helper beside it. Wheels hold no symbolic links, hence a copy under one fixed name.
if(SKBUILD)
  install(FILES "$<TARGET_FILE:clgemm>"
    DESTINATION clgemm RENAME "libclgemm${CMAKE_SHARED_LIBRARY_SUFFIX}" COMPONENT python)
  install(PROGRAMS "$<TARGET_FILE:clgemm-helper>" DESTINATION clgemm COMPONENT python)
endif()
