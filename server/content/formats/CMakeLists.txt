find_package(meshoptimizer REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET liblz4 libzstd)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)

posewire_library(formats
  SOURCES
    asset_files.cpp
    bvh.cpp
    diagnostics.cpp
    draft.cpp
    encoding.cpp
    export/box_meshes.cpp
    export/export.cpp
    export/joint_motion.cpp
    export/property_groups.cpp
    export/resample.cpp
    export/writer.cpp
    fbx.cpp
    gltf/accessors.cpp
    gltf/animations.cpp
    gltf/gltf.cpp
    gltf/level.cpp
    gltf/materials.cpp
    gltf/meshopt.cpp
    gltf/nodes.cpp
    gltf/pack.cpp
    gltf/primitives.cpp
    gltf/sampler.cpp
    gltf/skins.cpp
    gltf/vrm.cpp
    import.cpp
    json_reader.cpp
    key_budget.cpp
    meshcraft/actions.cpp
    meshcraft/conventions.cpp
    meshcraft/element.cpp
    meshcraft/library.cpp
    meshcraft/meshcraft.cpp
    meshcraft/objects.cpp
    meshcraft/scene.cpp
    numbers.cpp
    roblox/assembly.cpp
    roblox/chunk_reader.cpp
    roblox/clips.cpp
    roblox/curve_animation.cpp
    roblox/instances.cpp
    roblox/keyframe_sequence.cpp
    roblox/lua_data.cpp
    roblox/lua_lexer.cpp
    roblox/module_reader.cpp
    roblox/rigs.cpp
    roblox/roblox.cpp
    roblox/standard_rigs.cpp
    roblox/strays.cpp
    roblox/xml_reader.cpp
    set/blends.cpp
    set/clips.cpp
    set/humanoid.cpp
    set/machines.cpp
    set/set.cpp
    set/set_draft.cpp
    strict_json.cpp
    text.cpp
    unique_names.cpp
    xml.cpp
  LINK posewire_assets posewire_files posewire_retarget posewire_scenery posewire_skin
       nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::compression)
target_link_libraries(posewire_formats PRIVATE PkgConfig::icu meshoptimizer::meshoptimizer utf8cpp)
