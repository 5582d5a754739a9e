# From a call to its launches: validation, selection, the ladder, builds, proofs and scratch.
clgemm_add_layer(clgemm_runtime
  SOURCES
    buffers.cpp calls.cpp choice.cpp compiler.cpp dispatch.cpp executor.cpp failure.cpp
    item_tables.cpp known_answer.cpp ladder.cpp log.cpp overlap.cpp prediction.cpp proof.cpp
    recorder.cpp registry.cpp request.cpp routes.cpp scalar.cpp scratch_pool.cpp selection.cpp
    settings.cpp target.cpp thread_spreader.cpp
  DEPENDS clgemm_autogemm clgemm_cache clgemm_database clgemm_opencl clgemm_platform)
