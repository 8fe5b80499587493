#include "common/state/sync.h"

#include <algorithm>
#include <utility>

namespace posewire::state {
namespace {

bool has_run_out(const Track& track, RoomTime now) {
  return track.playhead.runs_out_at(track.duration()) <= now + TickRate::kSlack;
}

void resync_follower(Timeline& timeline, const Track& follower, RoomTime now) {
  const Track* leader = leader_of(timeline, follower, now);
  if (leader == nullptr) {
    Track freed = follower.changed_at(now);
    freed.leader = 0;
    // A blend's own pace depends on its parameters, so it keeps the leader's until the next tick.
    freed.run_at(freed.clip.info->space ? follower.playhead.speed
                                        : follower.own_speed * follower.time_scale());
    timeline.record(std::move(freed));
    return;
  }
  Playhead playhead = leader->streamed.time
                          ? following(follower, timeline.resolved(*leader, now), now)
                          : following(follower, *leader, now);
  const bool sought = leader->sought && leader->since == now;
  if (!sought) {
    // The phases agree already. Keeping its own avoids passing a marker twice through rounding.
    if (playhead.speed == follower.playhead.speed) return;
    playhead.time = follower.time_at(now);
  }
  Track moved = follower.changed_at(now);
  moved.playhead = playhead;
  moved.sought = sought;
  moved.origin = leader->since == now ? leader->origin : Origin();
  timeline.record(std::move(moved));
}

}  // namespace

const Track* leader_of(const Timeline& timeline, const Track& follower, RoomTime now) {
  const PlayHistory* play = follower.leader == 0 ? nullptr : timeline.find(follower.leader);
  return play == nullptr || play->back().has_ended_at(now) ? nullptr : &play->back();
}

Playhead following(const Track& follower, const Track& leader, RoomTime now) {
  const double stretch = leader.duration() > 0 ? follower.duration() / leader.duration() : 0;
  const double speed = has_run_out(leader, now) ? 0 : leader.playhead.speed * stretch;
  const double top = follower.clip.info->top_speed(follower.playhead.looped);
  return {now, std::min(leader.time_at(now) * stretch, follower.duration()),
          std::clamp(speed, -top, top), follower.playhead.looped};
}

void resync(Timeline& timeline, RoomTime now) {
  // A leader was played before its followers, so one pass settles a whole chain.
  for (const PlayHistory& play : timeline.plays()) {
    const Track& track = play.back();
    if (track.leader != 0 && !track.streamed && !track.has_ended_at(now))
      resync_follower(timeline, track, now);
  }
}

RoomTime next_handover(const Timeline& timeline, RoomTime after) {
  RoomTime next = kNever;
  timeline.for_each_at(after, [&](const Track& follower) {
    const Track* leader = leader_of(timeline, follower, after);
    if (leader == nullptr || follower.streamed) return;
    next = std::min(next, leader->ends_at());
    if (!has_run_out(*leader, after)) {
      next = std::min(next, leader->playhead.runs_out_at(leader->duration()));
    }
  });
  return next;
}

void advance_followers(Timeline& timeline, RoomTime from, RoomTime to) {
  while (from < to) {
    const RoomTime handover = next_handover(timeline, from);
    if (handover > to + TickRate::kSlack) return;
    from = std::min(handover, to);
    resync(timeline, from);
  }
}

}  // namespace posewire::state
