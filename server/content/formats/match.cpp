#include "server/content/formats/match.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::formats {

std::string Match::missing_in_brief() const {
  const std::size_t listed = std::min<std::size_t>(missing.size(), 4);
  std::string text;
  for (std::size_t index = 0; index < listed; ++index) {
    text.append(index == 0 ? "" : ", ").append(missing[index]);
  }
  if (listed < missing.size()) text += fmt::format(" and {} more", missing.size() - listed);
  return text;
}

Match match(const anim::Clip& clip, const anim::Rig& rig) {
  Match result;
  for (const anim::JointCurves& curves : clip.joints) {
    if (!rig.find_joint(curves.joint)) result.missing.push_back(quote(curves.joint));
  }
  for (const anim::PropertyCurve& keyed : clip.properties) {
    if (rig.find_property(keyed.target, keyed.property)) continue;
    result.missing.push_back(quote(keyed.property) + " of " + quote(keyed.target));
  }
  result.bound = clip.joints.size() + clip.properties.size() - result.missing.size();
  return result;
}

}  // namespace posewire::formats
