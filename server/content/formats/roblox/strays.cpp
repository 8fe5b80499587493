// Finds what a clip holds in a place, or under a name, where nothing reads it.
#include <array>
#include <bitset>

#include "common/base/text.h"
#include "server/content/formats/roblox/clips.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

using enum Kind;

// Where an instance may stand. Of the curves with a fixed name, only the first is read.
struct Slot {
  Kind parent;
  Kind child;
  std::string_view name = {};  // Empty for any.
};

// A folder of face controls counts as kFaceControls.
constexpr auto kSlots = std::to_array<Slot>({
    {kKeyframeSequence, kKeyframe},
    {kKeyframe, kKeyframeMarker},
    {kKeyframe, kPose},
    {kKeyframe, kNumberPose},
    {kKeyframe, kFaceControls},
    {kPose, kPose},
    {kPose, kNumberPose},
    {kPose, kFaceControls},
    {kCurveAnimation, kMarkerCurve},
    {kCurveAnimation, kFolder},
    {kCurveAnimation, kFaceControls},
    {kFolder, kFolder},
    {kFolder, kFaceControls},
    {kFolder, kVector3Curve, "Position"},
    {kFolder, kEulerRotationCurve, "Rotation"},
    {kFolder, kRotationCurve, "Rotation"},
    {kVector3Curve, kFloatCurve, "X"},
    {kVector3Curve, kFloatCurve, "Y"},
    {kVector3Curve, kFloatCurve, "Z"},
    {kEulerRotationCurve, kFloatCurve, "X"},
    {kEulerRotationCurve, kFloatCurve, "Y"},
    {kEulerRotationCurve, kFloatCurve, "Z"},
});
using FilledSlots = std::bitset<kSlots.size()>;

Kind role_of(const Instance& instance) {
  if (instance.kind() == kFolder && same_word(instance.name(), "FaceControls")) {
    return kFaceControls;
  }
  return instance.kind() == kFaceControls ? kOther : instance.kind();
}

bool take_slot(Kind parent, const Instance& child, FilledSlots& filled) {
  for (std::size_t index = 0; index < kSlots.size(); ++index) {
    const Slot& slot = kSlots[index];
    if (slot.parent != parent || slot.child != role_of(child)) continue;
    if (slot.name.empty()) return true;
    if (filled[index] || !same_word(slot.name, child.name())) continue;
    filled[index] = true;
    return true;
  }
  return false;
}

struct StraySearch {
  const Tree& tree;
  Kind face_control;
  Warnings& warnings;

  // `role` is kOther below a foreign instance, where only a pose or a curve is a surprise.
  void search(const Instance& parent, Kind role) const {
    FilledSlots filled;
    for (const Id id : parent.children()) {
      const Instance& child = tree[id];
      if (child.kind() == kKeyframeSequence || child.kind() == kCurveAnimation) continue;
      if (role == kFaceControls ? child.kind() == face_control : take_slot(role, child, filled)) {
        search(child, role_of(child));
      } else if (child.kind() > kKeyframeSequence) {
        warnings.add(child.place(), "skipped the {} {}, which has no meaning in the {} {}",
                     child.type().name, quote(child.name()), parent.type().name,
                     quote(parent.name()));
      } else if (role != kOther && &child.type() == &find_class({})) {
        warnings.add(child.place(), "skipped an instance of an unknown class in the {} {}",
                     parent.type().name, quote(parent.name()));
      } else {
        search(child, kOther);
      }
    }
  }
};

}  // namespace

void warn_of_strays(const Tree& tree, const Instance& clip, Warnings& warnings) {
  const Kind face_control = clip.kind() == kCurveAnimation ? kFloatCurve : kNumberPose;
  StraySearch{tree, face_control, warnings}.search(clip, clip.kind());
}

}  // namespace posewire::formats::roblox
