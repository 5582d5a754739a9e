# From a call to its launches: validate, select, prepare, launch.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
clgemm_add_layer(clgemm_runtime SOURCES ${sources}
  DEPENDS clgemm_cache clgemm_opencl clgemm_platform clgemm_select)
