#include "server/room/adaptations.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/retarget/fit.h"
#include "server/retarget/retarget.h"
#include "server/room/asset_pack.h"

namespace posewire::room {
namespace {

Result<Adaptation> adapt(const ClipAsset& original, const RigAsset& target,
                         bool wants_retargeting) {
  const std::shared_ptr<const anim::Clip>& clip = original.clip();
  const anim::Rig* home = original.home.get();
  const anim::Rig& rig = *target.rig;
  Adaptation adaptation;
  std::shared_ptr<const anim::Clip> result = clip;
  if (home != nullptr && *home == rig) return adaptation;
  if (home != nullptr && (wants_retargeting || clip->always_retarget)) {
    Result<retarget::Retargeted> made = retarget::retarget({*home, clip}, {rig, target.own_clip});
    if (!made) return made.error();
    result = std::move(made->clip);
    adaptation.travel = made->travel;
  } else {
    // A clip that came with no rig was made in code, by someone who knew the names.
    if (home != nullptr) result = retarget::without_made_up_names(clip, rig);
    if (home != nullptr && retarget::match(*result, rig).bound == 0 && !clip->joints.empty()) {
      return invalid(
          "the clip matches no joint of the rig; it animates {}, for one. If both are humanoids, "
          "play it with 'retarget'",
          quote(clip->joints[0].joint));
    }
    adaptation.misfit = retarget::misfit(*clip, home, rig);
    if (!adaptation.misfit.empty())
      adaptation.misfit += home != nullptr ? "; play it with 'retarget'"
                                           : "; 'retarget' needs a rig in the clip's own file";
  }
  if (result != clip) adaptation.clip = std::make_shared<const ClipAsset>(std::move(result));
  return adaptation;
}

}  // namespace

const Adaptations::Entry* Adaptations::find(const Target& rig, bool retarget) const {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.retarget == retarget && entry.rig.lock() == rig;
  });
  return found == entries_.end() ? nullptr : &*found;
}

bool Adaptations::knows(const Target& rig, bool retarget) const {
  const std::scoped_lock lock(mutex_);
  return find(rig, retarget) != nullptr;
}

Result<Adaptation> Adaptations::to(const Target& rig, bool retarget) {
  std::unique_lock lock(mutex_);
  if (const Entry* known = find(rig, retarget)) return known->result;
  // Other rooms must be able to play the clip meanwhile. If two adapt it, the first one's stays.
  lock.unlock();
  Result<Adaptation> result = adapt(*original_, *rig, retarget);
  lock.lock();
  std::erase_if(entries_, [](const Entry& entry) { return entry.rig.expired(); });
  if (const Entry* known = find(rig, retarget)) return known->result;
  return entries_.emplace_back(Entry{rig, retarget, std::move(result)}).result;
}

void Adaptations::prepare_like(const Adaptations& other) {
  std::unique_lock lock(other.mutex_);
  const std::vector<Entry> uses = other.entries_;
  lock.unlock();
  for (const auto& [weak, retarget, old] : uses) {
    const Target rig = weak.lock();
    const Result<Adaptation> next = rig ? to(rig, retarget) : Error();
    if (next && next->clip && old && old->clip)
      next->clip->bindings->bake_like(*old->clip->bindings);
  }
}

}  // namespace posewire::room
