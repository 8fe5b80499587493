#pragma once

#include <functional>
#include <optional>

#include "server/room/in_between_fitter.h"
#include "server/room/tick_state.h"

namespace posewire::room {

struct PlacedPose {
  Placement root;
  anim::Pose pose;
  std::uint8_t cuts = 0;  // Two that differ in this have no motion between them.
};

// Which of the last few frames that a viewer was sent of a character had in-betweens.
class InBetweenLog {
 public:
  void note(Tick tick) {
    const std::uint32_t age = static_cast<std::uint32_t>(tick) - newest_;
    marks_ = (age < kLength ? marks_ << age : 0) | 1;
    newest_ += age;
  }
  // Those from before it can remember are taken to have had any that they needed.
  bool may_have(Tick tick) const {
    const auto age = static_cast<std::int32_t>(newest_ - static_cast<std::uint32_t>(tick));
    return marks_ != 0 && age >= 0 && (age >= kLength || (marks_ >> age & 1) != 0);
  }

 private:
  static constexpr int kLength = 32;

  std::uint32_t newest_ = 0;  // The low bits of a tick.
  std::uint32_t marks_ = 0;
};

// How one character is to be worked out.
struct Drawing {
  // The ticks of the frames that a viewer drew it between, as in playout::Knots.
  struct Frames {
    std::optional<Tick> before;
    Tick from = 0;
    Tick to = 0;
    std::optional<Tick> after;
  };

  RoomTime time;
  // Without it, the truth: the tracks at that very time, and the rest in straight lines between
  // ticks.
  std::optional<Mode> mode;
  std::optional<Frames> frames;  // Every tick by default.
  bool clips_only = false;
  float rounding = 0;  // How far, in metres, the viewer may have drawn a joint from there.
  InBetweenLog in_betweens;
  float motion_budget = 0;  // That they were fitted to.
};

struct Stretch;

// Says how a character looked to someone at a time, or nothing if it was not seen.
using View = std::function<std::optional<Drawing>(CharacterId, RoomTime)>;

// Works out characters as they were a moment ago. It holds only scratch memory.
class Rewinder {
 public:
  // The time is clamped to the character's history, and nothing is interpolated through a cut. The
  // result lasts until the next call.
  const PlacedPose& rewind(const TickState& state, const CharacterState& character, RoomTime time,
                           std::optional<Mode> as_drawn_in = std::nullopt) {
    return rewind(state, character, Drawing{time, as_drawn_in});
  }
  // Whatever it is attached to is drawn as `view` says for `view_time`, or else as it is itself.
  const PlacedPose& rewind(const TickState& state, const CharacterState& character,
                           const Drawing& drawing, const View& view = nullptr,
                           RoomTime view_time = {});

  // Those that keep a viewer within `budget` metres of the character's clips and constraints.
  // Overrides exist only at ticks, so any curve through them is right.
  const playout::InBetweens& in_betweens(const TickState& state, const CharacterState& character,
                                         const InBetweenFitter::Stretch& stretch, float budget);

 private:
  void draw_joints(const TickState& state, const CharacterState& character, const Stretch& stretch,
                   const Drawing& drawing);
  void draw_clips(const TickState& state, const CharacterState& character, const Stretch& stretch,
                  anim::Pose& out);

  state::PoseScratch scratch_;
  state::CurveBuilder curves_;
  state::CurveBuilder frames_;  // Of a viewer in `joints` mode.
  anim::Pose past_cut_;
  InBetweenFitter fitter_;
  PlacedPose result_;
  int depth_ = 0;
};

// The two ticks that a drawing lies between, within the character's history.
struct Stretch {
  Stretch(const TickState& state, const CharacterState& character, const Drawing& drawing);

  // In a straight line through the world, whatever it is attached to.
  Placement root() const { return slides() ? mix(from->root, to->root, share) : from->root; }
  bool slides() const { return share > 0 && from->teleports == to->teleports; }

  RoomTime time;
  Drawing::Frames frames;
  const Sample* from;
  const Sample* to;
  double share;
};

}  // namespace posewire::room
