find_package(PkgConfig REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)

# The only program that links assimp.
posewire_program(posewire-fbx SOURCES main.cpp nodes.cpp reader.cpp skins.cpp takes.cpp
  LINK posewire_assets posewire_files posewire_skin PkgConfig::assimp)

install(TARGETS posewire-fbx)
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(programs posewire-fbx)
endif()
