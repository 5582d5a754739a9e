# The generator: families -> parts, isa, hardware -> emit -> model, formats.
# No OpenCL calls and no files.

clgemm_add_layer(clgemm_model
  SOURCES formats/blocks.cpp formats/codecs.cpp formats/format.cpp formats/residues.cpp
          model/kernel_spec.cpp model/parameter_space.cpp model/problem.cpp
  DEPENDS clgemm_fmt)

clgemm_add_layer(clgemm_emit SOURCES emit/description.cpp emit/source.cpp DEPENDS clgemm_model clgemm_fmt)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
clgemm_embed(clgemm_emit EmbeddedKernelFiles "${CMAKE_CURRENT_SOURCE_DIR}" ${kernel_files})

file(GLOB hardware_sources CONFIGURE_DEPENDS hardware/*.cpp)
clgemm_add_layer(clgemm_hardware SOURCES ${hardware_sources} DEPENDS clgemm_model clgemm_fmt)

file(GLOB_RECURSE part_sources CONFIGURE_DEPENDS isa/*.cpp parts/*.cpp)
clgemm_add_layer(clgemm_parts SOURCES ${part_sources} DEPENDS clgemm_emit clgemm_hardware)

file(GLOB_RECURSE family_sources CONFIGURE_DEPENDS families/*.cpp routines/*.cpp)
clgemm_add_layer(clgemm_autogemm SOURCES ${family_sources} DEPENDS clgemm_parts)
