#pragma once

#include <posewire/client.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/records.h"
#include "common/state/bind_cache.h"

namespace posewire::sdk {

// A rig that the server has announced. Its joints, properties and lattices need it to have arrived.
class RemoteRig {
 public:
  explicit RemoteRig(wire::RigOffer offer) : offer_(std::move(offer)) {}

  const wire::RigOffer& offer() const { return offer_; }
  bool arrived() const { return target_->rig != nullptr; }
  state::BindCache::Target bind_target() const { return target_; }
  void set(anim::Rig arrived);

  const anim::Rig& rig() const { return *target_->rig; }
  std::span<const JointInfo> joints() const { return joints_; }
  std::span<const PropertyInfo> properties() const { return properties_; }
  const codec::Lattice& lattice(codec::Level level);

 private:
  wire::RigOffer offer_;
  std::shared_ptr<state::BindTarget> target_ = std::make_shared<state::BindTarget>();
  std::vector<JointInfo> joints_;
  std::vector<PropertyInfo> properties_;
  std::array<std::unique_ptr<const codec::Lattice>, codec::kLevelCount> lattices_;
};

}  // namespace posewire::sdk
