// Limbs are pairs of chains that leave one joint and end as each other's mirror images. The pair
// that ends lowest is the legs, and the longest that leaves from well above them is the arms.
#include <algorithm>

#include "server/retarget/bones.h"
#include "server/retarget/skeleton.h"

namespace posewire::retarget {
namespace {

using JointChain = std::vector<std::size_t>;

class ShapeSearch {
 public:
  ShapeSearch(const anim::Rig& rig, const glm::quat& turn)
      : at_(Skeleton(rig).rest().pivots), children_(at_.size()), reach_(at_.size()) {
    for (glm::vec3& pivot : at_) pivot = turn * pivot;
    for (std::size_t joint = at_.size(); joint-- > 0;) {
      if (rig.joints()[joint].parent == anim::kNoParent) continue;
      const auto parent = static_cast<std::size_t>(rig.joints()[joint].parent);
      children_[parent].push_back(joint);
      reach_[parent] = std::max(reach_[parent], reach_by(parent, joint));
    }
  }

  Humanoid run() const {
    const std::vector<Pair> pairs = find_pairs();
    if (pairs.size() < 2) return {};
    const Pair& legs = *std::ranges::min_element(
        pairs, {}, [&](const Pair& pair) { return at_[pair.plus.back()].y; });
    const float height = at_[legs.fork].y - at_[legs.plus.back()].y;
    const Pair* arms = nullptr;
    for (const Pair& pair : pairs) {
      // A four-legged animal's back is level.
      const glm::vec3 back = at_[pair.fork] - at_[legs.fork];
      const bool is_upright = back.y > 0.15F * height && back.y > 0.8F * glm::length(back);
      if (is_upright && (arms == nullptr || reach_[pair.plus[0]] > reach_[arms->plus[0]]))
        arms = &pair;
    }
    if (arms == nullptr || height <= 0) return {};

    // Facing +Z, the left side is +X. Only toes that point back say otherwise.
    const std::size_t ankle = longest_bend(legs.plus) + 2;
    const bool faces_back = at_[legs.plus.back()].z < at_[legs.plus[ankle]].z - 0.02F * height;
    Humanoid map;
    for (const Side side : kSides) {
      const bool is_plus = (side == Side::kLeft) != faces_back;
      name_limb(is_plus ? arms->plus : arms->minus, side, Part::kUpperArm, map);
      name_limb(is_plus ? legs.plus : legs.minus, side, Part::kUpperLeg, map);
    }
    map[Bone::kHead] = head_above(*arms);
    return map;
  }

 private:
  struct Pair {
    std::size_t fork = 0;
    JointChain plus, minus;  // By their side in x.
  };

  float reach_by(std::size_t parent, std::size_t child) const {
    return glm::distance(at_[parent], at_[child]) + reach_[child];
  }

  JointChain longest_chain(std::size_t top) const {
    JointChain chain{top};
    while (!children_[chain.back()].empty()) {
      chain.push_back(std::ranges::max(children_[chain.back()], {}, [&](std::size_t child) {
        return reach_by(chain.back(), child);
      }));
    }
    return chain;
  }

  std::vector<Pair> find_pairs() const {
    constexpr std::size_t kMostBranches = 16;  // More than that is a scene, or hair.
    std::vector<Pair> pairs;
    for (std::size_t fork = 0; fork < at_.size(); ++fork) {
      if (children_[fork].size() < 2 || children_[fork].size() > kMostBranches) continue;
      std::vector<JointChain> chains;
      for (const std::size_t child : children_[fork]) chains.push_back(longest_chain(child));
      std::erase_if(chains, [](const JointChain& chain) { return chain.size() < 3; });
      for (const JointChain& plus : chains) {
        const glm::vec3 end = at_[plus.back()] - at_[fork];
        const auto minus = std::ranges::find_if(chains, [&](const JointChain& other) {
          return glm::distance((at_[other.back()] - at_[fork]) * glm::vec3(-1, 1, 1), end) <
                 0.1F * glm::length(end);
        });
        if (end.x > 0.05F * glm::length(end) && minus != chains.end())
          pairs.push_back({fork, plus, *minus});
      }
    }
    return pairs;
  }

  // The start of the two neighbouring bones that are longest together.
  std::size_t longest_bend(const JointChain& chain) const {
    const auto length = [&](std::size_t start) {
      return glm::distance(at_[chain[start]], at_[chain[start + 1]]) +
             glm::distance(at_[chain[start + 1]], at_[chain[start + 2]]);
    };
    std::size_t best = 0;
    for (std::size_t start = 1; start + 2 < chain.size(); ++start) {
      if (length(start) > length(best)) best = start;
    }
    return best;
  }

  void name_limb(const JointChain& chain, Side side, Part top, Humanoid& map) const {
    const std::size_t start = longest_bend(chain);
    const std::size_t bones = top == Part::kUpperLeg ? 4 : 3;
    for (std::size_t step = 0; step < bones && start + step < chain.size(); ++step)
      map.at(side, static_cast<Part>(static_cast<std::size_t>(top) + step)) = chain[start + step];
    if (top == Part::kUpperArm && start > 0) map.at(side, Part::kShoulder) = chain[start - 1];
  }

  JointIndex head_above(const Pair& arms) const {
    JointIndex head;
    for (const std::size_t child : children_[arms.fork]) {
      if (child == arms.plus[0] || child == arms.minus[0]) continue;
      const JointChain chain = longest_chain(child);
      const std::size_t second = chain[std::min<std::size_t>(1, chain.size() - 1)];
      if (at_[second].y > at_[head.value_or(arms.fork)].y) head = second;
    }
    return head;
  }

  std::vector<glm::vec3> at_;
  std::vector<JointChain> children_;
  std::vector<float> reach_;  // The length of the longest chain below each.
};

}  // namespace

Humanoid limbs_by_shape(const anim::Rig& rig) {
  const Humanoid facing_z = ShapeSearch(rig, kNoRotation).run();
  return facing_z.size() > 0
             ? facing_z
             : ShapeSearch(rig, glm::angleAxis(-glm::half_pi<float>(), glm::vec3(0, 1, 0))).run();
}

}  // namespace posewire::retarget
