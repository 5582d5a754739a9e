if(NOT TARGET clblas-tune)
  return()
endif()

clgemm_add_test(tuner_test
  SOURCES
    journal_test.cpp output_test.cpp record_test.cpp recording.cpp replay_test.cpp search_test.cpp
    shape_list_test.cpp simulation.cpp space_test.cpp workload_test.cpp
  DEPENDS clgemm_test_samples clgemm_tuner)
clgemm_embed(tuner_test RecordedTimings "${CMAKE_CURRENT_SOURCE_DIR}/recordings" epyc.txt h100.txt)

add_executable(clgemm_record_timings EXCLUDE_FROM_ALL record_timings.cpp)
clgemm_set_defaults(clgemm_record_timings)
target_link_libraries(clgemm_record_timings PRIVATE clgemm_test_samples clgemm_tuner)

clgemm_add_test(tuner_tool_test
  SOURCES commands_test.cpp tool.cpp
  DEPENDS clgemm_test_gemm clgemm_tuner
  LABELS device)
target_compile_definitions(tuner_tool_test PRIVATE TUNE_FILE="$<TARGET_FILE_NAME:clblas-tune>")
add_dependencies(tuner_tool_test clblas-tune)

if(TARGET clgemm_test_driver)
  add_executable(clgemm_faulty_tune faulty_tune.cpp)
  clgemm_set_defaults(clgemm_faulty_tune)
  target_link_libraries(clgemm_faulty_tune PRIVATE clgemm_test_driver clgemm_tuner)

  target_sources(tuner_tool_test PRIVATE faults_test.cpp)
  target_compile_definitions(tuner_tool_test PRIVATE
    FAULTY_TUNE_FILE="$<TARGET_FILE_NAME:clgemm_faulty_tune>")
  add_dependencies(tuner_tool_test clgemm_faulty_tune)
endif()
