// MeshCraft scenes (.mc3.xml), and bare <actions> fragments.
#pragma once

#include "server/content/formats/draft.h"
#include "server/content/formats/xml.h"

namespace posewire::formats::meshcraft {

bool is_meshcraft(const XmlDocument& xml);
Draft read_meshcraft(const XmlDocument& xml, ImportContext& context);

}  // namespace posewire::formats::meshcraft
