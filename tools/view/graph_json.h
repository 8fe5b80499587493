#pragma once

#include "common/anim/data/bundle.h"
#include "server/content/json/dump.h"

namespace posewire::view {

// A blend or a machine of a set, for the page's list and panels. page/protocol.ts has the shape.
json::Json graph_json(const anim::Bundle& set, const anim::Bundle::NamedGraph& named);

}  // namespace posewire::view
