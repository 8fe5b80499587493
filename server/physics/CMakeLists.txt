posewire_library(physics
  SOURCES
    articulation.cpp
    assembly.cpp
    assembly_setup.cpp
    dynamics.cpp
    return_blend.cpp
    settings.cpp
    solid.cpp
    spring.cpp
    tree_solver.cpp
  LINK posewire_anim)
