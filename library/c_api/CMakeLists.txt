# The C API: a front over the C++ one, inside the same library.
target_sources(clgemm PRIVATE arguments.cpp errors.cpp functions.cpp)
