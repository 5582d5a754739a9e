# What every target of the project shares.

# In a run-time search path, the folder of the binary that holds the path.
if(APPLE)
  set(CLGEMM_ORIGIN "@loader_path")
else()
  set(CLGEMM_ORIGIN "$ORIGIN")
endif()

# Language level, warnings, hidden symbols and includes from the repository's root.
function(clgemm_set_defaults target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE
    "${clgemm_SOURCE_DIR}" "${clgemm_SOURCE_DIR}/include")
  target_compile_definitions(${target} PRIVATE
    CL_TARGET_OPENCL_VERSION=120 CL_USE_DEPRECATED_OPENCL_1_1_APIS)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8 /permissive- /wd4251 /wd4275
      $<$<BOOL:${CLGEMM_WARNINGS_AS_ERRORS}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
      $<$<BOOL:${CLGEMM_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
  # When it optimises, GCC 12 raises both falsely inside std::string.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# clgemm_add_layer(<target> SOURCES <file>... [DEPENDS <target>...])
#
# One layer of the architecture, as a static library that names the layers it may use.
function(clgemm_add_layer target)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;DEPENDS")
  add_library(${target} STATIC ${layer_SOURCES})
  clgemm_set_defaults(${target})
  target_link_libraries(${target} PUBLIC ${layer_DEPENDS})
endfunction()
