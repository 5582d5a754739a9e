# What a release promises: its programs run on today's libraries, and its files open whole.
#
# Each folder here is named after a release's commit, and holds the symbols that it exported and a
# record that it wrote. Its headers, examples and databases come from the repository's history.
find_package(Git QUIET)
file(GLOB symbol_lists CONFIGURE_DEPENDS */symbols.txt)

foreach(symbols IN LISTS symbol_lists)
  cmake_path(GET symbols PARENT_PATH folder)
  cmake_path(GET folder FILENAME release)
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/${release}")
  if(NOT EXISTS "${tree}" AND GIT_FOUND)
    execute_process(
      COMMAND "${GIT_EXECUTABLE}" archive -o "${tree}.tar" ${release}
              include library/compat/clblas/include docs/examples tuning-db
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE failed ERROR_QUIET)
    if(NOT failed)
      file(ARCHIVE_EXTRACT INPUT "${tree}.tar" DESTINATION "${tree}")
    endif()
  endif()
  if(NOT EXISTS "${tree}")
    message(WARNING "The tests of release ${release} are disabled: git does not have that commit")
    add_test(NAME release.${release} COMMAND "${CMAKE_COMMAND}" -E false)
    set_tests_properties(release.${release} PROPERTIES DISABLED ON)
    continue()
  endif()

  foreach(source program.cpp "${tree}/docs/examples/c_api.c" "${tree}/docs/examples/clblas_program.c")
    cmake_path(GET source STEM name)
    set(program ${release}_${name})
    add_executable(${program} "${source}")
    target_include_directories(${program} BEFORE PRIVATE
      "${tree}/include" "${tree}/library/compat/clblas/include")
    target_link_libraries(${program} PRIVATE
      $<IF:$<STREQUAL:${name},clblas_program>,clgemm::clBLAS,clgemm::clgemm>)
    clgemm_add_command_test(release.${program} COMMAND ${program} ENVIRONMENT CLGEMM_VARIANT=reference)
  endforeach()
  set_tests_properties(release.${release}_c_api PROPERTIES
    PASS_REGULAR_EXPRESSION "0.5 0 22.5.*leading dimension is too small: ")
  set_tests_properties(release.${release}_clblas_program PROPERTIES PASS_REGULAR_EXPRESSION "0 -1 22")

  if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    add_test(NAME release.${release}_symbols
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh" "${symbols}" "$<TARGET_FILE_DIR:clgemm>")
    set_tests_properties(release.${release}_symbols PROPERTIES LABELS release)
  endif()

  file(COPY "${folder}/record.txt" DESTINATION "${tree}")
  clgemm_add_test(${release}_files_test SOURCES files_test.cpp DEPENDS clgemm_database clgemm_shape_list)
  target_compile_definitions(${release}_files_test PRIVATE RELEASE_FOLDER="${tree}")
endforeach()
