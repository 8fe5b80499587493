#include "common/assets/assets.h"
#include "common/assets/assets_message.h"
#include "common/base/limits.h"
#include "posewire/v1/assets.pb.h"

namespace posewire::wire {
namespace {

void write_graph(const anim::Blend& blend, v1::GraphAsset& out) {
  for (const auto& [at, speed] : blend.samples) {
    v1::GraphAsset::Sample& sample = *out.add_samples();
    sample.set_x(at.x);
    sample.set_y(at.y);
    sample.set_speed(speed);
  }
  out.mutable_parameters()->Add(blend.parameters.begin(), blend.parameters.end());
  out.mutable_sync_markers()->Add(blend.sync_markers.begin(), blend.sync_markers.end());
  out.set_looped(blend.looped);
  out.set_by_velocity(blend.by_velocity);
  out.mutable_sensitivity()->Add(blend.sensitivity.begin(), blend.sensitivity.end());
}

void write_transition(const anim::Machine::Transition& transition,
                      v1::GraphAsset::Transition& out) {
  if (transition.from) out.set_from(*transition.from);
  out.set_to(transition.to);
  out.set_on(transition.on);
  out.set_after(transition.after);
  out.set_fade(transition.fade);
  for (const auto& [parameter, above, below] : transition.when) {
    v1::GraphAsset::Condition& condition = *out.add_when();
    condition.set_parameter(parameter);
    if (above) condition.set_above(*above);
    if (below) condition.set_below(*below);
  }
}

void write_graph(const anim::Machine& machine, v1::GraphAsset& out) {
  for (const auto& [name, speed, looped] : machine.states) {
    v1::GraphAsset::State& state = *out.add_states();
    state.set_name(name);
    state.set_speed(speed);
    if (looped) state.set_looped(*looped);
  }
  out.set_start(machine.start);
  for (const auto& transition : machine.transitions)
    write_transition(transition, *out.add_transitions());
}

template <typename Value>
std::optional<Value> if_given(bool given, Value value) {
  return given ? std::optional(value) : std::nullopt;
}

anim::Blend read_blend(const v1::GraphAsset& in) {
  anim::Blend blend{.parameters = {in.parameters().begin(), in.parameters().end()},
                    .sync_markers = {in.sync_markers().begin(), in.sync_markers().end()},
                    .looped = in.looped(),
                    .by_velocity = in.by_velocity()};
  for (const auto& sample : in.samples())
    blend.samples.push_back({{sample.x(), sample.y()}, sample.speed()});
  if (in.sensitivity_size() == 2) blend.sensitivity = {in.sensitivity(0), in.sensitivity(1)};
  return blend;
}

anim::Machine read_machine(const v1::GraphAsset& in) {
  anim::Machine machine{.start = in.start()};
  for (const auto& state : in.states()) {
    machine.states.push_back(
        {state.name(), state.speed(), if_given(state.has_looped(), state.looped())});
  }
  for (const auto& given : in.transitions()) {
    anim::Machine::Transition& transition = machine.transitions.emplace_back();
    transition = {.from = if_given(given.has_from(), given.from()),
                  .to = given.to(),
                  .on = given.on(),
                  .after = given.after(),
                  .fade = given.fade()};
    for (const auto& condition : given.when()) {
      transition.when.push_back({condition.parameter(),
                                 if_given(condition.has_above(), condition.above()),
                                 if_given(condition.has_below(), condition.below())});
    }
  }
  return machine;
}

}  // namespace

Bytes encode(const anim::Graph& graph) {
  v1::GraphAsset message;
  message.set_version(kAssetVersion);
  std::visit([&](const auto& specific) { write_graph(specific, message); }, graph);
  return serialize_asset(message);
}

Result<anim::Graph> decode_graph(ByteView bytes) {
  if (bytes.size() > kLargestGraph)
    return make_error(ErrorCode::kLimit, "the graph is over the limit of {} bytes", kLargestGraph);
  v1::GraphAsset message;
  if (const Status parsed = parse_asset(bytes, {}, "graph", message); !parsed)
    return parsed.error();
  anim::Graph graph = read_blend(message);
  if (message.samples().empty()) graph = read_machine(message);
  if (const Status valid = anim::validate(graph); !valid) return valid.error();
  return graph;
}

}  // namespace posewire::wire
