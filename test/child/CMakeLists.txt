# The other process, for tests of processes, locks, the cache and the database.
add_executable(clgemm_test_child main.cpp)
clgemm_set_defaults(clgemm_test_child)
target_link_libraries(clgemm_test_child PRIVATE clgemm_cache clgemm_database)

clgemm_add_layer(clgemm_test_children SOURCES children.cpp DEPENDS clgemm_platform)
target_compile_definitions(clgemm_test_children PRIVATE
  CLGEMM_CHILD_FILE="$<TARGET_FILE_NAME:clgemm_test_child>")
add_dependencies(clgemm_test_children clgemm_test_child)
