// Sets for tests, read by the real importer.
#pragma once

#include <string_view>

#include "common/anim/data/bundle.h"
#include "server/room/asset_pack.h"

namespace posewire::test {

// The set "NAME" whose source is a bundle. `sections` are its other members, as JSON.
Result<anim::Bundle> import_set(const std::string& name, const anim::Bundle& source,
                                std::string_view sections);

// The set "g", over the test bundle:
//   Line   by `speed`: ten at 0, twenty at 1 and forty at 3
//   Plane  by `x` and `y`: ten at (0, 0), twenty at (1, 0) and forty at (0, 1)
//   Gait   by `speed`: Short at 0 and Long at 1. Their x is the clip time, over 1 s and 2 s. Short
//          has the markers "left" at 0.1 and "right" at 0.6, and Long has them at 0.6 and 1.
//   Steps  as Gait, with those as sync markers
//   Body   a machine that starts in Ground, which plays Line. The trigger "jump" takes it to Air,
//          which plays ramp, over 0.2 s if `tired` is under 1; after one cycle it goes back.
anim::Bundle graph_bundle();
std::shared_ptr<const room::AssetPack> graph_pack();

}  // namespace posewire::test
