# The library that users link. It exports what include/clgemm declares, and nothing else.
add_library(clgemm clgemm.cpp released.cpp)
# It defines names that the headers give another meaning.
set_source_files_properties(released.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(clgemm::clgemm ALIAS clgemm)
clgemm_set_defaults(clgemm)
target_link_libraries(clgemm PUBLIC OpenCL::OpenCL PRIVATE clgemm_routines)
target_include_directories(clgemm PUBLIC
  "$<BUILD_INTERFACE:${clgemm_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(clgemm INTERFACE cxx_std_17)
target_compile_definitions(clgemm PRIVATE CLGEMM_VERSION_TEXT="${clgemm_VERSION}")
set_target_properties(clgemm PROPERTIES
  VERSION ${clgemm_VERSION}
  SOVERSION ${clgemm_VERSION_MAJOR}
  DEFINE_SYMBOL CLGEMM_BUILDING)

if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(clgemm PUBLIC CLGEMM_STATIC)
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_options(clgemm PRIVATE "LINKER:--version-script=${exports}")
  set_property(TARGET clgemm APPEND PROPERTY LINK_DEPENDS "${exports}")
endif()
