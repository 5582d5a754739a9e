# Each layer uses only those listed before it.
foreach(layer
    platform opencl testbed database cache select runtime routines api helper c_api
    compat tuner python)
  add_subdirectory(${layer})
endforeach()
