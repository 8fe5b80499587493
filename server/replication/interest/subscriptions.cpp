#include "server/replication/interest/subscriptions.h"

namespace posewire::replication {

const Subscription* Subscriptions::find(room::CharacterId character) const {
  const auto found = by_character_.find(character);
  return found == by_character_.end() ? nullptr : &slots_[found->second];
}

Subscription& Subscriptions::add(const ReplicatedCharacter& character) {
  auto slot = static_cast<wire::Slot>(slots_.size());
  if (free_.empty()) {
    slots_.emplace_back();
  } else {
    slot = free_.top();
    free_.pop();
  }
  by_character_.emplace(character.id(), slot);
  Subscription& subscription = slots_[slot];
  subscription.character = &character;
  subscription.slot = slot;
  return subscription;
}

void Subscriptions::remove(Subscription& subscription, std::uint64_t end_of_leave) {
  vacated_.emplace_back(end_of_leave, subscription.slot);
  by_character_.erase(subscription.character->id());
  subscription.character = nullptr;
  subscription.pace.reset();
  subscription.sender.restart({}, 1);
}

void Subscriptions::reclaim(std::uint64_t acknowledged) {
  for (; !vacated_.empty() && vacated_.front().first <= acknowledged; vacated_.pop_front())
    free_.push(vacated_.front().second);
}

}  // namespace posewire::replication
