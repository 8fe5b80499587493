#pragma once

#include <string>
#include <vector>

#include "client_sdk/core/replica/frame_buffer.h"
#include "common/state/controls.h"

namespace posewire::sdk {

// The controls in a character's frames, for its timelines to read.
class FrameControls final : public state::ControlSource {
 public:
  // `frames` must outlive it.
  FrameControls(const FrameBuffer& frames, TickRate rate) : frames_(&frames), rate_(rate) {}

  // Names the next of its parameters.
  Status add_parameter(std::string name);

  state::ControlKeys keys_around(state::ControlId id, RoomTime time) const override;
  std::optional<std::size_t> parameter_index(std::string_view name) const override;

 private:
  const FrameBuffer* frames_;
  TickRate rate_;
  std::vector<std::string> parameters_;
};

}  // namespace posewire::sdk
