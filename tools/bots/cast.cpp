#include "tools/bots/cast.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/built_in_rigs.h"
#include "server/content/packs.h"
#include "server/retarget/fit.h"

namespace posewire::embedded {
std::string_view hero();
std::string_view beacon();
}  // namespace posewire::embedded

namespace posewire::bots {
namespace {

constexpr double kStrollingSpeed = 1.4;
constexpr std::size_t kFewestJointsToWalk = 8;  // Anything simpler is a prop, and stays put.

struct Candidate {
  std::string name;
  std::shared_ptr<const anim::Rig> rig;
  const room::AssetPack* pack = nullptr;  // Null if every room has it.
  std::vector<Act> acts;
};

std::shared_ptr<const room::AssetPack> sample_pack(std::string name, std::string_view content) {
  return *content::import_pack(
      Load{.name = std::move(name), .data = {content.begin(), content.end()}});
}

std::vector<Candidate> list_rigs(const Packs& packs) {
  std::vector<Candidate> rigs;
  for (const auto& pack : packs) {
    for (const auto& [name, rig] : pack->bundle.rigs) {
      rigs.push_back({pack->bundle.full_name(name), rig, pack.get()});
    }
  }
  for (const std::string_view name : formats::kBuiltInRigs) {
    if (std::ranges::find(rigs, name, &Candidate::name) != rigs.end()) continue;
    rigs.push_back({std::string(name), formats::built_in_rig(name)->rigs.front().rig});
  }
  return rigs;
}

Candidate* best_fit(const anim::Clip& clip, const room::AssetPack& pack,
                    std::vector<Candidate>& rigs) {
  Candidate* best = nullptr;
  std::size_t most = 0;
  for (Candidate& candidate : rigs) {
    if (!pack.rigs.empty() && candidate.pack != &pack) continue;
    const std::size_t bound = retarget::match(clip, *candidate.rig).bound;
    if (bound > most) best = &candidate;
    most = std::max(most, bound);
  }
  return best;
}

// glTF has no way to mark a loop, so by custom it goes at the end of the name.
bool loops(std::string_view name, const anim::Clip& clip) {
  return clip.looped || name.ends_with("loop") || name.ends_with("Loop");
}

anim::JointSet subtree(const anim::Rig& rig, std::size_t joint) {
  return rig.with_subtrees(anim::JointSet().set(joint));
}

// The top of the largest branch that leaves enough of the rig for a pair of legs.
std::size_t find_waist(const anim::Rig& rig) {
  const std::size_t most = rig.joints().size() * 4 / 5;
  std::size_t waist = 0;
  std::size_t largest = 0;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const std::size_t size = subtree(rig, joint).count();
    if (size > largest && size <= most) {
      waist = joint;
      largest = size;
    }
  }
  return waist;
}

std::vector<std::string> without_tips(const anim::Rig& rig, const anim::JointSet& joints) {
  std::vector<std::string> names;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const bool is_tip = subtree(rig, joint).count() == 1 && joints.count() > 1;
    if (joints[joint] && !is_tip) names.push_back(rig.joints()[joint].name);
  }
  return names;
}

Part general_part(const Candidate& candidate) {
  const anim::Rig& rig = *candidate.rig;
  const std::size_t waist = find_waist(rig);
  const std::string& waist_name = rig.joints()[waist].name;
  Part part{.rig = candidate.name,
            .skeleton = candidate.rig,
            .gaits = candidate.acts,
            .layers = candidate.acts,
            .soft_joints = {waist_name},
            .struck_joint = waist_name,
            .body_joints = without_tips(rig, rig.all_joints()),
            .upper_body_joints = without_tips(rig, subtree(rig, waist))};
  const bool walks = rig.joints().size() >= kFewestJointsToWalk;
  for (Act& gait : part.gaits) gait.ground_speed = walks ? kStrollingSpeed : 0;
  for (Act& layer : part.layers) layer.mask = {waist_name};
  return part;
}

// The sample hero's clips were made for these speeds and uses.
void direct_as_hero(const Candidate& candidate, Part& part) {
  static const auto hero = sample_pack("hero", embedded::hero())->bundle.rigs.front().rig;
  if (!std::ranges::equal(candidate.rig->joints(), hero->joints())) return;
  std::vector<Act> acts;
  for (const auto& [name, speed] :
       {std::pair("/Idle", 0.0), std::pair("/Walk", 1.35), std::pair("/Run", 3.6),
        std::pair("/Jump", 0.0), std::pair("/Wave", 0.0)}) {
    const auto found = std::ranges::find(candidate.acts, candidate.name + name, &Act::name);
    if (found == candidate.acts.end()) return;
    acts.push_back({found->name, found->clip, found->loops, speed});
  }
  part.gaits.assign(acts.begin(), acts.begin() + 3);
  part.layers.assign(acts.begin() + 3, acts.end());
  part.soft_joints = {"Spine", "Chest", "Head", "LeftUpperArm", "RightUpperArm"};
  part.struck_joint = "Chest";
  part.does_stunts = true;
}

}  // namespace

Result<Packs> read_packs(std::span<const std::filesystem::path> files_or_folders,
                         const formats::ImportOptions& options) {
  Packs packs;
  for (const std::filesystem::path& path : files_or_folders) {
    const auto files = formats::list_asset_files(path);
    if (!files) return files.error();
    for (const std::filesystem::path& file : *files) {
      Result<formats::Imported> imported = formats::import_file(file, options);
      if (!imported) return imported.error();
      const std::string& name = imported->bundle.name;
      if (std::ranges::any_of(packs, [&](const auto& pack) { return pack->bundle.name == name; })) {
        return invalid("{}: another file's assets are named {} too", printable(file.string()),
                       quote(name));
      }
      auto pack = room::prepare(std::move(imported->bundle), std::move(imported->warnings));
      if (!pack) return located(printable(file.string()), pack.error());
      packs.push_back(*std::move(pack));
    }
  }
  return packs;
}

Packs sample_packs() {
  return {sample_pack("beacon", embedded::beacon()), sample_pack("hero", embedded::hero())};
}

Packs renamed(const Packs& packs, const std::string& prefix) {
  Packs copies;
  for (const auto& pack : packs) {
    auto copy = std::make_shared<room::AssetPack>(*pack);
    copy->bundle.name.insert(0, prefix);
    copies.push_back(std::move(copy));
  }
  return copies;
}

Result<std::vector<Part>> find_parts(const Packs& packs) {
  std::vector<Candidate> rigs = list_rigs(packs);
  for (const auto& pack : packs) {
    for (const auto& [name, clip] : pack->bundle.clips) {
      Candidate* best = best_fit(*clip, *pack, rigs);
      if (best != nullptr)
        best->acts.push_back({pack->bundle.full_name(name), clip, loops(name, *clip)});
    }
  }
  std::vector<Part> parts;
  for (const Candidate& candidate : rigs) {
    if (candidate.acts.empty()) continue;
    Part part = general_part(candidate);
    direct_as_hero(candidate, part);
    const auto place =
        std::ranges::upper_bound(parts, part.gaits.size(), std::greater(),
                                 [](const Part& other) { return other.gaits.size(); });
    parts.insert(place, std::move(part));
  }
  if (parts.empty())
    return invalid("the assets hold no clip that fits a rig, so there is nothing to play");
  return parts;
}

}  // namespace posewire::bots
