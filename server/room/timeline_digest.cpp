#include "server/room/timeline_digest.h"

#include <algorithm>

namespace posewire::room {

TimelineDigest TimelineDigest::of(const state::Timeline& timeline) {
  TimelineDigest digest;
  for (const state::PlayHistory& play : timeline.plays()) {
    const state::Track& latest = play.back();
    digest.changed_at = std::max(digest.changed_at, latest.since);
    digest.reach = std::max(digest.reach, latest.clip.binding->reach);
    digest.may_shrink |= play.size() > 1 || latest.ends_at() != kNever || !latest.replaced.empty();
    for (const state::Track& track : play) {
      digest.may_cut |= track.end_fade == Duration(0) || track.clip.binding->bound->jumps_at_wrap();
      digest.has_followers |= track.leader != 0;
    }
  }
  return digest;
}

}  // namespace posewire::room
