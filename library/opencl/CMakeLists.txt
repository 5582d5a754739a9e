# OpenCL's C API made safe to use: owned handles, errors in words, and devices.
clgemm_add_layer(clgemm_opencl
  SOURCES devices.cpp events.cpp handles.cpp info.cpp programs.cpp status.cpp traits.cpp
  DEPENDS clgemm_hardware clgemm_platform OpenCL::OpenCL)
