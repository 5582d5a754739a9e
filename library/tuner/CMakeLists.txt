# clblas-tune, and the reader of shape lists that it shares with clblas-bench.

clgemm_add_layer(clgemm_shape_list
  SOURCES shapes/cells.cpp shapes/fields.cpp shapes/shape_list.cpp
  DEPENDS clgemm_model clgemm_platform)

if(NOT CLGEMM_BUILD_TOOLS)
  return()
endif()

# What to try next. It touches no device, process or file.
clgemm_add_layer(clgemm_search
  SOURCES
    search/board.cpp search/explorer.cpp search/finals.cpp search/forecast.cpp search/frontier.cpp
    search/search.cpp search/space.cpp search/target.cpp search/trials.cpp
  DEPENDS clgemm_database clgemm_testbed)

clgemm_add_layer(clgemm_tuner
  SOURCES
    commands/arguments.cpp commands/cache.cpp commands/command_line.cpp commands/database.cpp
    commands/doctor.cpp commands/drivers.cpp commands/inspect.cpp commands/prepare.cpp
    commands/tune.cpp
    output/progress.cpp output/report.cpp output/summary.cpp output/table.cpp
    workers/arena.cpp workers/host_delay.cpp workers/journal.cpp workers/messages.cpp
    workers/pool.cpp workers/verification.cpp workers/worker.cpp workers/worker_process.cpp
    workload/builtin.cpp workload/workload.cpp
  DEPENDS clgemm clgemm_runtime clgemm_search clgemm_shape_list CLI11::CLI11)

add_executable(clblas-tune main.cpp)
clgemm_set_defaults(clblas-tune)
target_link_libraries(clblas-tune PRIVATE clgemm_tuner)
