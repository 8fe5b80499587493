posewire_library(assets
  SOURCES assets.cpp assets_clip.cpp assets_graph.cpp assets_rig.cpp clip_builder.cpp content_hash.cpp
    parcel.cpp
  LINK posewire_anim posewire_proto posewire::sodium)
