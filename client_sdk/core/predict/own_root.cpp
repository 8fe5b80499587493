#include "client_sdk/core/predict/own_root.h"

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;

// A correction is often of a stride or so, which this turns into about a running pace.
constexpr Duration kRootBlend = 250ms;
// The server's root may be a second behind a move that it has taken, and buffers it besides.
constexpr Duration kCatchingUp = 1500ms;

}  // namespace

Move OwnRoot::without_offset(Move move, RoomTime now) const {
  const float share = pinned_ ? 0 : remaining_.at(now);
  if (share == 0) return move;
  if (move.position)
    move.position =
        to_plain(to_glm(*move.position) - offset_.position * static_cast<double>(share));
  if (move.rotation) {
    move.rotation = to_plain(glm::conjugate(nlerp(kNoRotation, offset_.rotation, share)) *
                             to_glm(*move.rotation));
  }
  return move;
}

void OwnRoot::move(const Move& move, CommandId command, const Server& server) {
  if (!lead_) {
    lead_ = server.root;
    teleports_ = server.teleports;
  }
  if (move.position) lead_->position = to_glm(*move.position);
  if (move.rotation) lead_->rotation = glm::normalize(to_glm(*move.rotation));
  command_ = command;
  leads_until_ = kNever;
}

void OwnRoot::answered(CommandId last, RoomTime applied_at) {
  if (command_ <= last && leads_until_ == kNever) leads_until_ = applied_at + kCatchingUp;
}

void OwnRoot::blend_from(const Placement& shown, const Placement& goal, RoomTime now) {
  offset_ = {shown.position - goal.position, shown.rotation * glm::conjugate(goal.rotation)};
  remaining_ = {now, kRootBlend, 1, 0};
}

void OwnRoot::pin(const std::optional<Placement>& root, const Server& server, RoomTime now) {
  if (pinned_ && !root) blend_from(*pinned_, lead_.value_or(server.root), now);
  pinned_ = root;
}

void OwnRoot::advance(const Server& server, bool corrected, RoomTime now) {
  if (!lead_) return;
  if (server.teleports != teleports_) {
    // The frame may come before the ruling. Until that does, moves would be refused anyway.
    remaining_ = {};
    lead_.reset();
  } else if (corrected || now >= leads_until_) {
    blend_from(at(server.root, now), server.root, now);
    lead_.reset();
  }
}

Placement OwnRoot::at(const Placement& server, RoomTime now) const {
  if (pinned_) return *pinned_;
  Placement root = lead_.value_or(server);
  if (const float share = remaining_.at(now); share > 0) {
    root.position += offset_.position * static_cast<double>(share);
    root.rotation = nlerp(kNoRotation, offset_.rotation, share) * root.rotation;
  }
  return root;
}

}  // namespace posewire::sdk
