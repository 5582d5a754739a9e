# What `cmake --install` and CPack deliver. Everything in it can be moved to another prefix.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clgemm")
set(drop_in_folder "${CMAKE_INSTALL_LIBDIR}/clgemm")

install(TARGETS clgemm EXPORT clgemm_targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS clgemm-helper DESTINATION "${CLGEMM_HELPER_FOLDER}")
install(DIRECTORY include/clgemm TYPE INCLUDE)
install(FILES tuning-db/schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/clgemm")
install(DIRECTORY docs/ TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

foreach(target clgemm_clblas clgemm_clblas_front clgemm_clblast clgemm_cblas)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL OFF)
    install(TARGETS ${target} EXPORT clgemm_targets DESTINATION "${drop_in_folder}")
  endif()
endforeach()
install(DIRECTORY library/compat/clblas/include/
  DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/clgemm/clblas")

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
foreach(target clblas-tune clblas-bench)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES
      INSTALL_RPATH "${CLGEMM_ORIGIN}/${bin_to_lib}" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target})
  endif()
endforeach()

# The CMake package.

install(EXPORT clgemm_targets
  NAMESPACE clgemm:: FILE clgemm-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(clgemm-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/clgemm-config.cmake "${PROJECT_BINARY_DIR}/clgemm-config-version.cmake"
  DESTINATION "${package_folder}")

# pkg-config.

set(pc_folder "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH pc_to_prefix "${pc_folder}" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH pc_to_include "${pc_folder}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_flags "")
set(pc_libraries "")
if(NOT BUILD_SHARED_LIBS)
  set(pc_flags -DCLGEMM_STATIC)
  list(TRANSFORM CLGEMM_STATIC_NEEDS PREPEND -l OUTPUT_VARIABLE pc_libraries)
  list(JOIN pc_libraries " " pc_libraries)
  string(APPEND pc_libraries " -pthread")
endif()
configure_file(cmake/clgemm.pc.in clgemm.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clgemm.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# clBLAS's own package files, in the drop-ins' folder, where they shadow nothing by accident.

write_basic_package_version_file(clBLASConfigVersion.cmake
  VERSION 2.12.0 COMPATIBILITY SameMajorVersion)
install(FILES cmake/clBLASConfig.cmake "${PROJECT_BINARY_DIR}/clBLASConfigVersion.cmake"
  DESTINATION "${drop_in_folder}/cmake")
configure_file(cmake/clBLAS.pc.in clBLAS.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clBLAS.pc" DESTINATION "${drop_in_folder}/pkgconfig")

# CPack. A project that embeds clgemm has packages of its own.

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_PACKAGE_CONTACT "unspecified" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_VENDOR "")
set(CPACK_PACKAGE_DESCRIPTION "Matrix multiplication on any OpenCL device: the library with its
headers, its tuner and benchmark, and drop-ins for clBLAS, CLBlast and BLAS.")
set(CPACK_PACKAGE_FILE_NAME
  "clgemm-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "/build[^/]*/" "/dist/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
find_program(CLGEMM_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(CLGEMM_DPKG_SHLIBDEPS)
  set(CPACK_GENERATOR TGZ DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()
include(CPack)
