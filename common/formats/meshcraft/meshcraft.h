// MeshCraft scenes (.mc3.xml), and bare <actions> fragments.
#pragma once

#include "common/formats/draft.h"
#include "common/formats/xml.h"

namespace posewire::formats::meshcraft {

bool is_meshcraft(const XmlDocument& xml);
Draft read_meshcraft(const XmlDocument& xml, ImportContext& context);

}  // namespace posewire::formats::meshcraft
