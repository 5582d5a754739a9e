# clblas-tune, and what it shares with clblas-bench: the reader of shape lists, and tables.

clgemm_add_layer(clgemm_shape_list
  SOURCES output/table.cpp shapes/row.cpp shapes/shape_list.cpp
  DEPENDS clgemm_platform clgemm_testbed nlohmann_json::nlohmann_json)
set_target_properties(clgemm_shape_list PROPERTIES EXCLUDE_FROM_ALL ON)

if(NOT CLGEMM_BUILD_TOOLS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp search/*.cpp workers/*.cpp workload/*.cpp)
clgemm_add_layer(clgemm_tuner
  SOURCES ${sources} output/report.cpp output/summary.cpp
  DEPENDS clgemm clgemm_runtime clgemm_shape_list CLI11::CLI11)

add_executable(clblas-tune main.cpp)
clgemm_set_defaults(clblas-tune)
target_link_libraries(clblas-tune PRIVATE clgemm_tuner)
