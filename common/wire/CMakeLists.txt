find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

posewire_library(wire
  SOURCES
    assets.cpp
    assets_clip.cpp
    assets_rig.cpp
    clip_builder.cpp
    commands.cpp
    commands_writer.cpp
    content_hash.cpp
    pose_entries.cpp
    records.cpp
    track_codec.cpp
  LINK posewire_codec posewire_tracks posewire_proto PkgConfig::sodium)
