// Where things stand when a file is shown.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "server/content/formats/provenance.h"
#include "tools/view/body.h"

namespace posewire::view {

// Measures poses of one rig.
class Figure {
 public:
  explicit Figure(std::shared_ptr<const anim::Rig> rig);

  const std::shared_ptr<const anim::Rig>& rig() const { return rig_; }

  // Height 0, unless the clip is mostly well below it, as a Roblox body is.
  double floor_of(const anim::Clip& clip, const glm::quat& turn = kNoRotation) const;
  // Which way a humanoid faces, in radians about +Y from +Z.
  std::optional<double> heading_of(const anim::Pose& pose,
                                   const glm::quat& turn = kNoRotation) const;
  // The point at height 0 that it stands over.
  glm::dvec3 place_of(const anim::Pose& pose, const glm::quat& turn = kNoRotation) const;
  // Between its two furthest parts.
  double span_of(const anim::Pose& pose) const;

 private:
  std::pair<double, double> heights_of(const anim::Pose& pose, const glm::quat& turn) const;

  std::shared_ptr<const anim::Rig> rig_;
  Body body_;
  std::optional<std::array<std::size_t, 2>> thighs_;  // The left and the right.
};

// The original of a retargeted clip, at the size of the new one and facing the same way. Its legs
// are then not as long, so it is carried along to stay at the other's side.
class StagedOriginal {
 public:
  static Result<StagedOriginal> create(const formats::Original& original,
                                       std::shared_ptr<const Figure> target,
                                       const anim::Clip& clip);

  const std::shared_ptr<const anim::Rig>& rig() const { return figure_.rig(); }
  anim::Pose pose_at(double time) const { return anim::sample(*clip_, *rig(), start_ + time); }
  Placement root_for(const anim::Pose& pose, const anim::Pose& of_target) const;

 private:
  StagedOriginal(const anim::Bundle& scaled, std::shared_ptr<const Figure> target, double start);

  Figure figure_;
  std::shared_ptr<const Figure> target_;
  std::shared_ptr<const anim::Clip> clip_;
  double start_;
  Placement offset_;
};

}  // namespace posewire::view
