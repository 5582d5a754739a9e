# Makes a static clgemm one archive that holds every layer, so that users link a single file and
# need none of the packages that it was built with. CLGEMM_STATIC_NEEDS lists what they do need.

set(CLGEMM_STATIC_NEEDS ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})  # For programs written in C.
list(REMOVE_ITEM CLGEMM_STATIC_NEEDS ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})

get_target_property(pending clgemm LINK_LIBRARIES)
set(visited "")
while(pending)
  list(POP_FRONT pending library)
  if(library IN_LIST visited OR library MATCHES "::")
    continue()
  endif()
  list(APPEND visited ${library})
  if(NOT TARGET ${library})
    list(APPEND CLGEMM_STATIC_NEEDS ${library})
    continue()
  endif()
  get_target_property(type ${library} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_sources(clgemm PRIVATE $<TARGET_OBJECTS:${library}>)
    get_target_property(dependencies ${library} LINK_LIBRARIES)
    if(dependencies)
      list(APPEND pending ${dependencies})
    endif()
  endif()
endwhile()

list(REMOVE_DUPLICATES CLGEMM_STATIC_NEEDS)
set_property(TARGET clgemm PROPERTY INTERFACE_LINK_LIBRARIES
  OpenCL::OpenCL Threads::Threads ${CLGEMM_STATIC_NEEDS})
