clgemm_add_layer(clgemm_database
  SOURCES document.cpp entry.cpp identity.cpp reader.cpp repertoire.cpp shipped.cpp
          tunings.cpp writer.cpp
  DEPENDS clgemm_autogemm clgemm_platform clgemm_xxhash nlohmann_json::nlohmann_json)

set(shipped_folder "${clgemm_SOURCE_DIR}/tuning-db")
file(GLOB shipped_files CONFIGURE_DEPENDS RELATIVE "${shipped_folder}" "${shipped_folder}/*.json")
list(REMOVE_ITEM shipped_files schema.json)
clgemm_embed(clgemm_database EmbeddedDatabaseFiles "${shipped_folder}" ${shipped_files})
