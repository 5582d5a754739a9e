clgemm_add_test(database_test
  SOURCES reader_test.cpp stored_test.cpp tunings_test.cpp writer_test.cpp
  DEPENDS clgemm_database clgemm_test_children)
clgemm_embed(database_test StoredDatabases "${CMAKE_CURRENT_SOURCE_DIR}" version-1.json)

# The schema is for other people's tools, so one of those checks it.
find_program(CLGEMM_JSONSCHEMA jsonschema HINTS /usr/bin)
if(CLGEMM_JSONSCHEMA AND NOT CMAKE_CROSSCOMPILING)
  set(schema "${PROJECT_SOURCE_DIR}/tuning-db/schema.json")
  file(GLOB instances CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tuning-db/*.json" version-*.json)
  list(REMOVE_ITEM instances "${schema}")
  list(TRANSFORM instances PREPEND --instance=)
  add_test(NAME schema_takes_databases COMMAND "${CLGEMM_JSONSCHEMA}" ${instances} "${schema}")
  add_test(NAME schema_refuses_a_bad_entry
    COMMAND "${CLGEMM_JSONSCHEMA}" "--instance=${CMAKE_CURRENT_SOURCE_DIR}/bad-entry.json" "${schema}")
  set_tests_properties(schema_refuses_a_bad_entry PROPERTIES
    PASS_REGULAR_EXPRESSION "0 is less than the minimum of 1")
  set_tests_properties(schema_takes_databases schema_refuses_a_bad_entry PROPERTIES LABELS database)
endif()
