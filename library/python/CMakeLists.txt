# The Python package is plain Python over the C API, so a wheel needs only the shared library, with
# its helper and the tuner beside it. Wheels hold no symbolic links, so the library is copied under
# the name by which the tuner asks for it.
if(NOT SKBUILD)
  return()
endif()
set(name "$<TARGET_SONAME_FILE_NAME:clgemm>")
if(WIN32)
  set(name "$<TARGET_FILE_NAME:clgemm>")
endif()
install(FILES "$<TARGET_FILE:clgemm>" DESTINATION clgemm RENAME "${name}" COMPONENT python)
install(TARGETS clgemm-helper clblas-tune DESTINATION clgemm COMPONENT python)
set_target_properties(clblas-tune PROPERTIES INSTALL_RPATH "${CLGEMM_ORIGIN}")
