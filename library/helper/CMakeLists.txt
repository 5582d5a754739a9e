# The process that builds kernels in the background. The library looks for it in its own folder.
add_executable(clgemm-helper main.cpp)
clgemm_set_defaults(clgemm-helper)
target_link_libraries(clgemm-helper PRIVATE clgemm_routines)
add_dependencies(clgemm clgemm-helper)
# A static library's folder is that of the program.
set(CLGEMM_HELPER_FOLDER "${CMAKE_INSTALL_BINDIR}" CACHE INTERNAL "")
if(BUILD_SHARED_LIBS AND NOT WIN32)
  set(CLGEMM_HELPER_FOLDER "${CMAKE_INSTALL_LIBDIR}" CACHE INTERNAL "")
endif()
if(BUILD_SHARED_LIBS)
  set_target_properties(clgemm-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:clgemm>")
endif()
