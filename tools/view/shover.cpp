#include "tools/view/shover.h"

#include "server/host/inspection.h"

namespace posewire::view {
namespace {

Result<host::CharacterSetup> setup_in(const Answer& answer, ByteView bytes) {
  if (answer.refusal) return *answer.refusal;
  return host::decode_setup(bytes);
}

}  // namespace

void Shover::shove(RoomLink& link, const Shove& shove, std::shared_ptr<const anim::Rig> rig,
                   RoomLink::Replied done) {
  ++planning_;
  link.ask(wire::Query::Kind::kSetup, shove.character,
           [this, &link, shove, rig = std::move(rig), done = std::move(done)](const Answer& answer,
                                                                              ByteView bytes) {
             --planning_;
             const Result<host::CharacterSetup> setup = setup_in(answer, bytes);
             Result<ShovePlan> plan =
                 setup ? plan_shove(shove, *rig, setup->drives) : setup.error();
             if (plan)
               strike(link, shove, rig, *std::move(plan), done);
             else
               done(plan.error());
           });
}

void Shover::strike(RoomLink& link, const Shove& shove, const std::shared_ptr<const anim::Rig>& rig,
                    ShovePlan plan, RoomLink::Replied done) {
  const Key key(shove.character, rig->joints()[plan.joint].name);
  if (plan.before) loose_.try_emplace(key, LooseJoint{rig, plan.joint, *plan.before});
  const auto loose = loose_.find(key);
  if (loose == loose_.end()) return link.send(std::move(plan.strike), std::move(done));
  ++loose->second.awaited;
  link.send(std::move(plan.strike), [this, key, done = std::move(done)](const Status& outcome) {
    LooseJoint& struck = loose_.at(key);
    --struck.awaited;
    struck.struck_at = now_;
    done(outcome);
  });
}

void Shover::update(RoomLink& link, Instant now) {
  now_ = now;
  if (!link.is_connected()) return;
  std::vector<Key> due;
  for (const auto& [key, loose] : loose_) {
    if (loose.awaited == 0 && now >= loose.struck_at + loose_for_) due.push_back(key);
  }
  for (const Key& key : due) restore(link, key);
}

void Shover::restore(RoomLink& link, const Key& key) {
  ++loose_.at(key).awaited;
  link.ask(wire::Query::Kind::kSetup, key.first,
           [this, &link, key](const Answer& answer, ByteView bytes) {
             const Result<host::CharacterSetup> setup = setup_in(answer, bytes);
             if (!setup) return settle(key, setup.error());
             const LooseJoint& loose = loose_.at(key);
             const std::optional<Drive> undo = plan_restore(
                 key.first, loose.rig->joints()[loose.joint], loose.before, setup->drives);
             if (!undo) return settle(key, {});
             link.send(*undo, [this, key](const Status& outcome) { settle(key, outcome); });
           });
}

// If the connection was lost, it is tried again on the next. So it is if it was struck meanwhile.
void Shover::settle(const Key& key, const Status& outcome) {
  LooseJoint& loose = loose_.at(key);
  const bool was_cut_off = !outcome && outcome.error().code == ErrorCode::kUnavailable;
  if (--loose.awaited == 0 && !was_cut_off) loose_.erase(key);
}

}  // namespace posewire::view
