add_subdirectory(base)
add_subdirectory(anim)
add_subdirectory(wire)
