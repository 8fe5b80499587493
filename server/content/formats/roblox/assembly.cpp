#include "server/content/formats/roblox/assembly.h"

#include <algorithm>
#include <cmath>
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
    for (const auto& [parent, link] : contested_) settle(parent, link);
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
    // A WeldConstraint saves no Enabled, but a State, which is 3 for a new one.
    const bool is_switched_off = std::fmod(joint.get(Field::kState, 1.0), 2) == 0;
    if (!joint.get(Field::kEnabled, true) || is_switched_off) return;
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
      constexpr std::size_t kMostContested = 256;  // Settling each may visit every part.
      if (contested_.size() == kMostContested)
        fail_limit(tree_[joint].place(), "over {} parts are jointed to two parents",
                   kMostContested);
      contested_.emplace_back(parent, Link{joint, child});
      return;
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

  // The part at the top of those that drive this one; none in a cycle.
  Id top_of(Id id) {
    for (std::size_t step = 0; step < limits::kJoints; ++step) {
      if (node(id).driven_from == Id::kNone) return id;
      id = node(id).driven_from;
    }
    return Id::kNone;
  }

  // How much of a body a part is the top of, leaving out one branch. A root part outweighs all.
  std::size_t weight_of(Id top, Id without) {
    std::vector<Id> parts{top};
    for (std::size_t next = 0; next < parts.size() && parts.size() < limits::kJoints; ++next) {
      for (const Link& drive : node(parts[next]).drives) {
        if (drive.other != without && parts.size() < limits::kJoints) parts.push_back(drive.other);
      }
    }
    return parts.size() + (is_root_part(top) ? limits::kJoints : 0);
  }

  // Takes a part off whatever drives it, and gives that joint as seen from the part.
  Link release(Id child) {
    const Id parent = std::exchange(node(child).driven_from, Id::kNone);
    std::vector<Link>& drives = node(parent).drives;
    const auto found = std::ranges::find(drives, child, &Link::other);
    const Link link{found->joint, parent, !found->reversed};
    drives.erase(found);
    return link;
  }

  // Roblox does not mind which end of a joint is which. Of two that drive one part, the one from
  // the lesser side was made the wrong way round, and so was each above it.
  void settle(Id parent, const Link& link) {
    const Id child = link.other;
    const Id old_top = top_of(child);
    const Id new_top = top_of(parent);
    if (old_top == new_top || old_top == Id::kNone || new_top == Id::kNone ||
        (is_root_part(old_top) && is_root_part(new_top))) {
      return warnings_.add(tree_[link.joint].place(),
                           "skipped the joint {}, as another drives {} already",
                           quote(tree_[link.joint].name()), quote(tree_[child].name()));
    }
    std::optional<Link> turned = Link{link.joint, parent, true};
    if (weight_of(new_top, child) > weight_of(old_top, child)) {
      turned = release(child);
      node(child).driven_from = parent;
      node(parent).drives.push_back(link);
    }
    for (Id from = child; turned;) {
      const Link now = *turned;
      turned = node(now.other).driven_from != Id::kNone ? std::optional(release(now.other))
                                                        : std::nullopt;
      warnings_.add(tree_[now.joint].place(),
                    "the joint {} has its parts swapped, so it is turned round to drive {}",
                    quote(tree_[now.joint].name()), quote(tree_[now.other].name()));
      node(now.other).driven_from = from;
      node(std::exchange(from, now.other)).drives.push_back(now);
    }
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
  std::vector<std::pair<Id, Link>>
      contested_;  // Parts, and their joints to what is driven already.
};

}  // namespace

std::vector<Assembly> find_assemblies(const Tree& tree, std::span<const Id> order,
                                      Warnings& warnings) {
  return JointGraph(tree, warnings).assemble(order);
}

}  // namespace posewire::formats::roblox
