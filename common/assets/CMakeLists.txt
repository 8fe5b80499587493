find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

posewire_library(assets
  SOURCES assets.cpp assets_clip.cpp assets_graph.cpp assets_rig.cpp clip_builder.cpp content_hash.cpp
    parcel.cpp
  LINK posewire_anim posewire_proto PkgConfig::sodium)
