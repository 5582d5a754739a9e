# Which variant a problem gets: pure functions of the device, the problem and the tunings.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
clgemm_add_layer(clgemm_select SOURCES ${sources} DEPENDS clgemm_autogemm clgemm_database)
