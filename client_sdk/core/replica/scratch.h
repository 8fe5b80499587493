#pragma once

#include <vector>

#include "client_sdk/core/replica/drawn_pose.h"
#include "common/anim/eval/model_pose.h"
#include "common/codec/pose_codec.h"
#include "common/protocol/control_codec.h"
#include "common/state/evaluate.h"
#include "common/state/track_events.h"

namespace posewire::sdk {

// Working memory that all of a client's characters share, so that it stays in the cache. Nothing in
// it outlasts a call.
struct Scratch {
  state::PoseScratch pose;
  DrawnPose revised;
  std::vector<anim::ModelJoint> model;
  codec::Frame part;
  wire::Controls controls;
  std::vector<state::TrackEvent> events;
  std::vector<anim::Constraint> earlier_constraints;
  std::vector<anim::Constraint> later_constraints;
};

}  // namespace posewire::sdk
