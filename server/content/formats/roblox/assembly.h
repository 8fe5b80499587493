// Works out which parts and bones hang from which. Roblox saves only loose pairs.
#pragma once

#include <span>
#include <vector>

#include "server/content/formats/diagnostics.h"
#include "server/content/formats/roblox/instances.h"

namespace posewire::formats::roblox {

// A part or a bone, at parent * c0 * T * inverse(c1).
struct Member {
  Id id = Id::kNone;
  int parent = -1;       // An earlier member.
  Id joint = Id::kNone;  // What holds it to its parent. A bone holds itself.
  bool moves = false;    // False for the root and for what is welded.
  Rigid c0;
  Rigid c1;
};

// Members in depth-first order, of which at least one moves.
using Assembly = std::vector<Member>;

// Fails on a cycle of moving joints. `order` is the tree's.
std::vector<Assembly> find_assemblies(const Tree& tree, std::span<const Id> order,
                                      Warnings& warnings);

}  // namespace posewire::formats::roblox
