add_subdirectory(base)
add_subdirectory(anim)
add_subdirectory(codec)
add_subdirectory(net)
add_subdirectory(wire)

if(POSEWIRE_BUILD_SERVER)
  add_subdirectory(formats)
endif()
