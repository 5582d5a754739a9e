# A misbehaving driver: an OpenCL layer over the real one, and what tests steer it with. Windows
# builds leave it out, because under Wine the layer and the program would be of different systems.
if(WIN32)
  return()
endif()

clgemm_add_layer(clgemm_test_other_gpus SOURCES other_gpus.cpp)
target_include_directories(clgemm_test_other_gpus SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clgemm_test_other_gpus PRIVATE
  CLGEMM_STAND_INS_FILE="${CMAKE_CURRENT_SOURCE_DIR}/stand_ins.cl")

add_library(clgemm_test_layer MODULE layer.cpp)
target_link_libraries(clgemm_test_layer PRIVATE clgemm_test_other_gpus)
clgemm_set_defaults(clgemm_test_layer)
target_include_directories(clgemm_test_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
# Beside the test programs, which look for it there.
set_target_properties(clgemm_test_layer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

clgemm_add_layer(clgemm_test_driver SOURCES driver.cpp DEPENDS clgemm_opencl clgemm_platform)
target_compile_definitions(clgemm_test_driver PRIVATE
  CLGEMM_LAYER_FILE="$<TARGET_FILE_NAME:clgemm_test_layer>")
add_dependencies(clgemm_test_driver clgemm_test_layer)

# What has to happen in a process of its own. It loads the library by hand, to unload it as well.
add_executable(clgemm_test_caller caller.cpp)
clgemm_set_defaults(clgemm_test_caller)
target_link_libraries(clgemm_test_caller PRIVATE clgemm_test_driver ${CMAKE_DL_LIBS})

# Drivers that misbehave, the sweep of failing calls, and the soak.
clgemm_add_test(driver_test
  SOURCES
    byte_dots_test.cpp
    first_runs_test.cpp fixture.cpp lifetimes_test.cpp miscompiles_test.cpp other_gpus_test.cpp
    processes_test.cpp queues_test.cpp refusals_test.cpp soak_test.cpp sweep_test.cpp
    tensor_cores_test.cpp warm_call_test.cpp
  DEPENDS clgemm_test_driver clgemm_test_other_gpus clgemm_test_gemm clgemm_cache clgemm_select
          clgemm_shape_list
  LABELS device)
target_compile_definitions(driver_test PRIVATE
  CLGEMM_CALLER_FILE="$<TARGET_FILE_NAME:clgemm_test_caller>")
add_dependencies(driver_test clgemm_test_caller)
