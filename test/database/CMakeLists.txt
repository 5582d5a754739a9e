clgemm_add_test(database_test
  SOURCES reader_test.cpp stored_test.cpp tunings_test.cpp writer_test.cpp
  DEPENDS clgemm_database clgemm_test_children)
clgemm_embed(database_test StoredDatabases "${CMAKE_CURRENT_SOURCE_DIR}" version-1.json)
