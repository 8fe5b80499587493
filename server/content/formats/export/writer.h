#pragma once

#include <span>

#include "server/content/formats/diagnostics.h"
#include "server/content/formats/export.h"

namespace posewire::formats::gltf {

// Every clip must fit the rig. Fails as an importer does.
Bytes write_document(const anim::Rig& rig, std::span<const anim::Bundle::NamedClip> clips,
                     Container container, Warnings& warnings);

Bytes write_scene(std::span<const Actor> actors, Container container, Warnings& warnings);

}  // namespace posewire::formats::gltf
