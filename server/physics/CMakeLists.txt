find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet-float64)

posewire_library(scenery
  SOURCES bounds_tree.cpp obstacle.cpp piece.cpp scenery.cpp triangle_mesh.cpp
  LINK posewire_anim)
target_link_libraries(posewire_scenery PRIVATE PkgConfig::bullet)

posewire_library(physics
  SOURCES
    articulation.cpp
    assembly.cpp
    assembly_setup.cpp
    dynamics.cpp
    headroom.cpp
    hull.cpp
    joint_range.cpp
    return_blend.cpp
    settings.cpp
    solid.cpp
    spring.cpp
    tree_solver.cpp
  LINK posewire_retarget posewire_scenery)
