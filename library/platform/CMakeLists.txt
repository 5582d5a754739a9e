# The only layer that calls the operating system: posix*.cpp or windows.cpp.

if(WIN32)
  set(native_source windows.cpp)
  set(native_libraries advapi32 shell32 psapi)
else()
  set(native_source posix.cpp posix_children.cpp)
  set(native_libraries ${CMAKE_DL_LIBS})
endif()

clgemm_add_layer(clgemm_platform
  SOURCES child_process.cpp files.cpp processor.cpp system.cpp ${native_source}
  DEPENDS Threads::Threads ${native_libraries})
# System headers define macros, such as CreateFile, that must not reach the portable files.
set_source_files_properties(processor.cpp ${native_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
