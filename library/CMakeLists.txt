# Each layer uses only those listed before it.
foreach(layer platform opencl testbed database cache runtime api c_api compat python tuner)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt")
    add_subdirectory(${layer})
  endif()
endforeach()
