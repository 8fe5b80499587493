// The public face of a RemoteCharacter.
#include <posewire/client.h>

#include "client_sdk/core/replica/remote_character.h"

namespace posewire {

std::uint64_t Character::id() const {
  return state_->id();
}
std::string_view Character::name() const {
  return state_->entry().character;
}
bool Character::owned() const {
  return state_->entry().owned;
}
std::string_view Character::rig() const {
  return state_->rig()->offer().name;
}
std::span<const JointInfo> Character::joints() const {
  return state_->rig()->joints();
}
std::span<const PropertyInfo> Character::properties() const {
  return state_->rig()->properties();
}

std::optional<std::size_t> Character::find_joint(std::string_view name) const {
  return state_->rig()->rig().find_joint(name);
}

double Character::time() const {
  return to_seconds(state_->time());
}
bool Character::starved() const {
  return state_->is_starved();
}

WorldTransform Character::root() const {
  const Placement root = state_->root();
  return {to_plain(root.position), to_plain(root.rotation)};
}

std::span<const Transform> Character::local_pose() const {
  return state_->local_pose();
}
std::span<const WorldTransform> Character::world_pose() const {
  return state_->world_pose();
}
std::span<const float> Character::property_values() const {
  return state_->draw().pose.properties();
}
std::span<const TrackState> Character::tracks() const {
  return state_->track_states();
}
float Character::parameter(std::string_view name) const {
  return state_->shown_timeline().parameter(name, state_->time());
}

float Character::time_scale() const {
  return state_->server_timeline().time_scale_at(state_->time());
}

Vec3 Character::root_motion() const {
  return to_plain(glm::vec3(state_->root_motion().travel));
}

float Character::root_turn() const {
  return static_cast<float>(state_->root_motion().turn);
}

std::optional<Character::Attachment> Character::attachment() const {
  const std::optional<wire::Mount> mount = state_->mount();
  const sdk::RemoteCharacter* parent = mount ? state_->parent_in(*mount) : nullptr;
  if (parent == nullptr) return std::nullopt;
  const Placement offset = state_->own_root();
  return Attachment{parent->entry().character,
                    mount->joint,
                    {to_plain(offset.position), to_plain(offset.rotation)}};
}

}  // namespace posewire
