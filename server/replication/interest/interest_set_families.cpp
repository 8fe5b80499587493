// A character and all that is attached below it are seen together, in one tier and at one time.
#include <algorithm>

#include "server/replication/interest/interest_set.h"

namespace posewire::replication {

bool InterestSet::owns_any_of(const ReplicatedCharacter& top) const {
  const auto owns = [this](const ReplicatedCharacter* member) {
    return viewer_->owns(member->info());
  };
  return owns(&top) || std::ranges::any_of(top.family(), owns);
}

void InterestSet::keep_families_together(const Update& update) {
  std::vector<const ReplicatedCharacter*>& tops = update.scratch.tops;
  tops.clear();
  for (Subscription& subscription : subscriptions_.all()) {
    const ReplicatedCharacter& character = *subscription.character;
    if (!character.family().empty()) tops.push_back(&character);
    if (character.parent() != nullptr && subscriptions_.find(character.top().id()) == nullptr)
      leave(subscription, update.state.tick);
  }
  for (const ReplicatedCharacter* top : tops) {
    // Any of them may have begun or ceased to stir.
    review_lag(*subscriptions_.find(top->id()), update, false);
    for (const ReplicatedCharacter* member : top->family()) follow_top(*member, update);
  }
}

void InterestSet::follow_top(const ReplicatedCharacter& member, const Update& update) {
  Subscription* subscription = subscriptions_.find(member.id());
  const bool is_seen = subscriptions_.find(member.parent()->id()) != nullptr &&
                       !member.state().hidden_from->contains(viewer_->name);
  if (!is_seen) {
    if (subscription != nullptr) leave(*subscription, update.state.tick);
    return;
  }
  const bool is_entering = subscription == nullptr;
  if (is_entering) {
    // A ship may carry more than fits in the queue at once.
    constexpr std::size_t kMostBacklog = std::size_t{1} << 19;
    if (!subscriptions_.has_free_slot() || outbox_->backlog() > kMostBacklog) return;
    enter({.character = &member}, update);
    subscription = subscriptions_.find(member.id());
  }

  const Subscription& top = *subscriptions_.find(member.top().id());
  if (subscription->tier != top.tier || subscription->in_full != top.in_full) {
    subscription->tier = top.tier;
    subscription->in_full = top.in_full;
    review_stream(*subscription, update);
  }
  if (top.pace || subscription->pace)
    set_lag(*subscription, top.pace ? top.pace->lag().latest() : playout::LagChange(), update,
            is_entering);
}

}  // namespace posewire::replication
