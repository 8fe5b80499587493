#include "tools/view/auditions.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire::view {
namespace {

constexpr std::string_view kOwnTrack = "view: ";
constexpr float kNoMarkers = 1000;  // The most that `marker_weight` may be.

std::string track_for(const std::string& clip) {
  // Half the limit leaves room for the name of a machine's state.
  if (clip.size() < limits::kNameBytes / 2) return std::string(kOwnTrack) + clip;
  return fmt::format("{}{:x}", kOwnTrack, std::hash<std::string>()(clip));
}

}  // namespace

bool Auditions::is_own(std::string_view track) {
  return track.starts_with(kOwnTrack);
}

void Auditions::play(RoomLink& link, Play play, bool is_endless, RoomLink::Replied done) {
  const bool loops = play.looped.value_or(false);
  play.track = track_for(play.clip);
  play.looped = loops;
  play.hold = is_endless;
  play.marker_weight = kNoMarkers;  // A game may deal damage on one.
  play.weight = std::min(play.weight, kNoMarkers - 1);
  if (link.is_connected())
    stop_at_[{play.character, play.track}] =
        is_endless && !loops ? now_ + kShownFor : Instant::max();
  link.send(std::move(play), std::move(done));
}

void Auditions::stop(RoomLink& link, const Stop& stop, RoomLink::Replied done) {
  if (link.is_connected() && !is_own(stop.track)) {
    return done(make_error(ErrorCode::kForbidden, "track {} is the game's, and not the view's",
                           quote(stop.track)));
  }
  link.send(stop, std::move(done));
}

void Auditions::update(RoomLink& link, Instant now) {
  now_ = now;
  if (!link.is_connected()) return;
  for (const auto& [key, due] : std::exchange(stop_at_, {})) {
    if (now < due && !is_hurried_) {
      stop_at_.emplace(key, due);
      continue;
    }
    ++stopping_;
    link.send(Stop{key.first, key.second}, [this, key](const Status& outcome) {
      --stopping_;
      const bool may_pass = !outcome && (outcome.error().code == ErrorCode::kUnavailable ||
                                         outcome.error().code == ErrorCode::kRateLimited);
      if (may_pass) stop_at_.emplace(key, now_);
    });
  }
}

}  // namespace posewire::view
