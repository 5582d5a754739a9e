clgemm_add_layer(clgemm_cache
  SOURCES disk_cache.cpp record.cpp
  DEPENDS clgemm_model clgemm_platform clgemm_xxhash)
target_compile_definitions(clgemm_cache PRIVATE CLGEMM_CACHE_RELEASE="${clgemm_VERSION}")
