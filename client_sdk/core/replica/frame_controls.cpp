#include "client_sdk/core/replica/frame_controls.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire::sdk {

Status FrameControls::add_parameter(std::string name) {
  if (parameters_.size() == limits::kParameters) {
    return make_error(ErrorCode::kLimit, "a character is over the limit of {} parameters",
                      limits::kParameters);
  }
  parameters_.push_back(std::move(name));
  return {};
}

state::ControlKeys FrameControls::keys_around(state::ControlId id, RoomTime time) const {
  if (frames_->oldest() == nullptr) return {};
  const auto key_in =
      [id](const FrameBuffer::TimedFrame& frame) -> std::optional<state::ControlKey> {
    const wire::Control* control =
        frame.stored != nullptr ? wire::find_control(frame.stored->controls, id) : nullptr;
    if (control == nullptr) return std::nullopt;
    return state::ControlKey{frame.time, control->value()};
  };
  const auto [before, from, to, after] = frames_->timed_around(rate_, time);
  state::ControlKeys keys{key_in(before), key_in(from), key_in(to)};

  keys.at_rest = to.stored == nullptr && from.stored->is_at_rest();
  if (keys.at_rest && keys.from) keys.from->time = std::max(from.time, time);
  // Over several ticks there is no telling when the step came, and a line is the better guess.
  keys.steps = to.stored != nullptr && to.stored->frame.jumps != from.stored->frame.jumps &&
               to.time - from.time <= rate_.interval() + TickRate::kSlack;
  return keys;
}

std::optional<std::size_t> FrameControls::parameter_index(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name);
  if (found == parameters_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - parameters_.begin());
}

}  // namespace posewire::sdk
