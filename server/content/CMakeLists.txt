add_subdirectory(fbx_reader)
add_subdirectory(formats)
add_subdirectory(json)
add_subdirectory(recording)
add_subdirectory(skin)

posewire_library(packs SOURCES packs.cpp LINK posewire_formats posewire_room)
