# The same targets serve a quick seeded test and, through scripts/fuzz.sh, libFuzzer.
option(CLGEMM_BUILD_FUZZERS "Build the libFuzzer programs (needs Clang)" OFF)

clgemm_add_layer(clgemm_fuzz_targets
  SOURCES targets.cpp
  DEPENDS clgemm_runtime clgemm_shape_list clgemm_test_samples)
clgemm_add_test(fuzz_test SOURCES mutation_test.cpp DEPENDS clgemm_fuzz_targets)
clgemm_embed(fuzz_test DatabaseSeeds "${CMAKE_CURRENT_SOURCE_DIR}/../database" version-1.json)

if(CLGEMM_BUILD_FUZZERS)
  foreach(reader Database Cache ShapeList)
    add_executable(fuzz${reader} libfuzzer.cpp)
    clgemm_set_defaults(fuzz${reader})
    target_compile_definitions(fuzz${reader} PRIVATE FUZZ_TARGET=Try${reader})
    target_link_libraries(fuzz${reader} PRIVATE clgemm_fuzz_targets)
    target_link_options(fuzz${reader} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
