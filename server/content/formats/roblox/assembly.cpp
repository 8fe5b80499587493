#include "server/content/formats/roblox/assembly.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "common/base/text.h"
#include "server/content/formats/roblox/rigs.h"

namespace posewire::formats::roblox {
namespace {

// A joint, seen from one of its ends.
struct Link {
  Id joint;
  Id other;
  bool reversed = false;  // Whether `other` is end 0.
};

struct Node {
  Id driven_from = Id::kNone;  // Across a moving joint.
  std::vector<Link> drives;
  std::vector<Link> welds;
  bool carried = false;  // Driven, or welded to something that is.
  bool placed = false;
};

bool is_joint(Kind kind) {
  return kind >= Kind::kMotor && kind <= Kind::kRigidConstraint;
}

bool can_move(Kind kind) {
  return kind == Kind::kMotor || kind == Kind::kAnimationConstraint || kind == Kind::kBone;
}

class JointGraph {
 public:
  JointGraph(const Tree& tree, Warnings& warnings)
      : tree_(tree), warnings_(warnings), nodes_(tree.size()) {}

  std::vector<Assembly> assemble(std::span<const Id> order) {
    for (const Id id : order) {
      if (tree_[id].kind() == Kind::kBone) add_bone(id);
      if (is_joint(tree_[id].kind())) add_joint(id);
    }
    for (const auto& [root, link] : backwards_) turn_round(root, link);
    std::vector<Assembly> assemblies;
    for (const Id root : possible_roots(order)) {
      if (node(root).placed) continue;
      Assembly assembly = grow_from(root);
      if (std::ranges::any_of(assembly, &Member::moves)) assemblies.push_back(std::move(assembly));
    }
    for (const Id id : order) {
      if (node(id).driven_from != Id::kNone && !node(id).placed) {
        fail(tree_[id].place(), "the joints above {} form a cycle", quote(tree_[id].name()));
      }
    }
    return assemblies;
  }

 private:
  Node& node(Id id) { return nodes_[static_cast<std::size_t>(id)]; }

  bool is(Id id, Kind kind) const { return id != Id::kNone && tree_[id].kind() == kind; }

  bool is_root_part(Id id) const { return is(id, Kind::kPart) && tree_[id].name() == kRootPart; }

  // The part or bone that `id` is, or that it is an attachment of.
  Id body_of(Id id) const {
    while (is(id, Kind::kAttachment)) id = tree_[id].parent();
    return is(id, Kind::kPart) || is(id, Kind::kBone) ? id : Id::kNone;
  }

  Rigid offset_in_body(Id id) const {
    Rigid offset;
    for (; is(id, Kind::kAttachment); id = tree_[id].parent()) {
      offset = tree_[id].get(Field::kCFrame, Rigid()) * offset;
    }
    return offset;
  }

  void add_bone(Id bone) {
    const Id body = body_of(tree_[bone].parent());
    if (body != Id::kNone) add_drive(bone, body, bone);
  }

  void add_joint(Id id) {
    const Instance& joint = tree_[id];
    if (!joint.get(Field::kEnabled, true)) return;
    const Id end0 = body_of(joint.get(Field::kEnd0, Id::kNone));
    const Id end1 = body_of(joint.get(Field::kEnd1, Id::kNone));
    if (end0 == Id::kNone || end1 == Id::kNone) {
      if (!can_move(joint.kind())) return;
      warnings_.add(joint.place(), "skipped the joint {}, as one of its ends is not in the file",
                    quote(joint.name()));
    } else if (can_move(joint.kind()) && is_root_part(end1)) {
      backwards_.emplace_back(end1, Link{id, end0, true});
    } else if (can_move(joint.kind())) {
      add_drive(id, end0, end1);
    } else {
      node(end0).welds.push_back({id, end1, false});
      node(end1).welds.push_back({id, end0, true});
    }
  }

  void add_drive(Id joint, Id parent, Id child) {
    const Id earlier = node(child).driven_from;
    if (earlier == parent) {
      warnings_.add(tree_[joint].place(), "skipped {}, a second joint from {} to {}",
                    quote(tree_[joint].name()), quote(tree_[parent].name()),
                    quote(tree_[child].name()));
      return;
    }
    if (earlier != Id::kNone) {
      fail(tree_[joint].place(), "{} is jointed to two parents, {} and {}",
           quote(tree_[child].name()), quote(tree_[earlier].name()), quote(tree_[parent].name()));
    }
    node(child).driven_from = parent;
    node(parent).drives.push_back({joint, child});
  }

  // Nothing drives a root part. Call this once all the other joints are known.
  void turn_round(Id root, const Link& link) {
    const Instance& joint = tree_[link.joint];
    if (node(link.other).driven_from != Id::kNone || is_root_part(link.other)) {
      warnings_.add(joint.place(), "skipped the joint {}, as it drives {}", quote(joint.name()),
                    kRootPart);
      return;
    }
    warnings_.add(joint.place(), "the joint {} drives {}, so it is turned round to drive {}",
                  quote(joint.name()), kRootPart, quote(tree_[link.other].name()));
    node(link.other).driven_from = root;
    node(root).drives.push_back(link);
  }

  void mark_carried(std::span<const Id> order) {
    std::vector<Id> pending;
    for (const Id id : order) {
      if (node(id).driven_from != Id::kNone) pending.push_back(id);
    }
    while (!pending.empty()) {
      Node& reached = node(pending.back());
      pending.pop_back();
      if (std::exchange(reached.carried, true)) continue;
      for (const Link& weld : reached.welds) pending.push_back(weld.other);
    }
  }

  // Characters first. Last come things such as a jointed tool welded to a hand, which by then have
  // usually been placed in the assembly that carries them.
  std::vector<Id> possible_roots(std::span<const Id> order) {
    mark_carried(order);
    std::vector<Id> characters;
    std::vector<Id> free;
    std::vector<Id> carried;
    for (const Id id : order) {
      const Node& candidate = node(id);
      if (candidate.driven_from != Id::kNone) continue;
      if (is_root_part(id)) {
        characters.push_back(id);
      } else if (!candidate.drives.empty()) {
        (candidate.carried ? carried : free).push_back(id);
      }
    }
    characters.insert(characters.end(), free.begin(), free.end());
    characters.insert(characters.end(), carried.begin(), carried.end());
    return characters;
  }

  // Where the joint sits in its end 0, and in its end 1.
  std::pair<Rigid, Rigid> frames_of(const Instance& joint) const {
    const Id end0 = joint.get(Field::kEnd0, Id::kNone);
    const Id end1 = joint.get(Field::kEnd1, Id::kNone);
    switch (joint.kind()) {
      case Kind::kBone:
        return {offset_in_body(joint.parent()) * joint.get(Field::kCFrame, Rigid()), {}};
      case Kind::kAnimationConstraint:
      case Kind::kRigidConstraint: return {offset_in_body(end0), offset_in_body(end1)};
      case Kind::kWeldConstraint:  // It keeps its parts as they were saved.
        return {inverse(tree_[end0].get(Field::kCFrame, Rigid())) *
                    tree_[end1].get(Field::kCFrame, Rigid()),
                {}};
      default: return {joint.get(Field::kC0, Rigid()), joint.get(Field::kC1, Rigid())};
    }
  }

  Member place_member(const Link& link, int parent) {
    node(link.other).placed = true;
    auto [c0, c1] = frames_of(tree_[link.joint]);
    if (link.reversed) std::swap(c0, c1);
    return {link.other, parent, link.joint, can_move(tree_[link.joint].kind()), c0, c1};
  }

  Assembly grow_from(Id root) {
    Assembly assembly;
    std::vector<Member> pending{{.id = root}};
    node(root).placed = true;
    while (!pending.empty()) {
      const auto index = static_cast<int>(assembly.size());
      const Node& reached = node(assembly.emplace_back(pending.back()).id);
      pending.pop_back();
      const auto first_child = static_cast<std::ptrdiff_t>(pending.size());
      for (const Link& drive : reached.drives) pending.push_back(place_member(drive, index));
      for (const Link& weld : reached.welds) {
        // Welds have no direction, and often close loops. One never captures another character.
        const Node& other = node(weld.other);
        if (other.placed || other.driven_from != Id::kNone || is_root_part(weld.other)) continue;
        pending.push_back(place_member(weld, index));
      }
      std::reverse(pending.begin() + first_child, pending.end());
    }
    return assembly;
  }

  const Tree& tree_;
  Warnings& warnings_;
  std::vector<Node> nodes_;                     // One for each instance.
  std::vector<std::pair<Id, Link>> backwards_;  // Root parts, and the joints that would drive them.
};

}  // namespace

std::vector<Assembly> find_assemblies(const Tree& tree, std::span<const Id> order,
                                      Warnings& warnings) {
  return JointGraph(tree, warnings).assemble(order);
}

}  // namespace posewire::formats::roblox
