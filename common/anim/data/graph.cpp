#include "common/anim/data/graph.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <set>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire::anim {
namespace {

constexpr std::size_t kMostSyncMarkers = 16;
constexpr std::size_t kMostConditions = 16;

Status check_count(std::string_view list, std::size_t count, std::size_t least, std::size_t most) {
  if (count < least) return invalid("{}: there must be at least {}", list, least);
  if (count <= most) return {};
  return make_error(ErrorCode::kLimit, "{}: there are {}; the limit is {}", list, count, most);
}

Status check_names(std::string_view list, std::string_view kind,
                   const std::vector<std::string>& names, std::size_t least, std::size_t most) {
  if (Status counted = check_count(list, names.size(), least, most); !counted) return counted;
  for (const std::string& name : names) {
    if (const Status named = check_name(kind, name); !named) return located(list, named.error());
    if (std::ranges::count(names, name) > 1)
      return invalid("{}: {} is there twice", list, quote(name));
  }
  return {};
}

bool is_within(double value, double least, double most) {
  return value >= least && value <= most;
}

Status check_samples(const Blend& blend) {
  double extent = 0;
  for (std::size_t index = 0; index < blend.samples.size(); ++index) {
    const auto& [at, speed] = blend.samples[index];
    if (!is_within(glm::length(at), 0, limits::kMagnitude) ||
        (blend.parameters.size() == 1 && at.y != 0)) {
      return invalid("samples[{}].at: it is out of range", index);
    }
    if (!is_within(std::abs(speed), 1e-3, 1e3))
      return invalid("samples[{}].speed: {:g} is not from 0.001 to 1000 either way", index, speed);
    extent = std::max(extent, glm::length(at));
  }
  // Parameters are floats, which could not tell closer samples apart.
  const double least_gap = std::max(extent * 1e-6, 1e-9);
  for (std::size_t index = 0; index < blend.samples.size(); ++index) {
    const glm::dvec2 at = blend.samples[index].at;
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      if (glm::distance(at, blend.samples[earlier].at) > least_gap) continue;
      return invalid("samples[{}]: it coincides with samples[{}], at {:g}{}", index, earlier, at.x,
                     blend.parameters.size() == 1 ? "" : fmt::format(", {:g}", at.y));
    }
  }
  return {};
}

Status check_graph(const Blend& blend) {
  Status valid = check_names("parameters", "parameter", blend.parameters, 1, 2);
  if (valid) valid = check_names("sync_markers", "marker", blend.sync_markers, 0, kMostSyncMarkers);
  if (valid) valid = check_count("samples", blend.samples.size(), 1, limits::kSamples);
  if (valid) valid = check_samples(blend);
  for (const float metres : blend.sensitivity) {
    if (valid && !is_within(metres, 0, 1e30)) return invalid("its sensitivity is out of range");
  }
  return valid;
}

Status check_condition(const Machine::Condition& condition) {
  if (Status named = check_name("parameter", condition.parameter); !named) return named;
  if (!condition.above && !condition.below) return invalid("it needs 'above', 'below' or both");
  for (const std::optional<float>& bound : {condition.above, condition.below}) {
    if (bound && !is_within(std::abs(*bound), 0, limits::kMagnitude))
      return invalid("a bound is out of range");
  }
  if (condition.above && condition.below && *condition.above >= *condition.below)
    return invalid("nothing is above {:g} and below {:g}", *condition.above, *condition.below);
  return {};
}

Status check_transition(const Machine::Transition& transition, std::size_t states) {
  if (transition.to >= states || transition.from.value_or(0) >= states)
    return invalid("it names a state that is not there");
  if (!is_within(transition.after, 0, limits::kSeconds))
    return invalid("after is {:g}, not from 0 to {:g}", transition.after, limits::kSeconds);
  if (!is_within(transition.fade, 0, limits::kSeconds))
    return invalid("fade is {:g}, not from 0 to {:g}", transition.fade, limits::kSeconds);
  Status valid = transition.on.empty() ? Status() : check_name("trigger", transition.on);
  if (valid) valid = check_count("when", transition.when.size(), 0, kMostConditions);
  for (std::size_t index = 0; valid && index < transition.when.size(); ++index) {
    if (const Status sound = check_condition(transition.when[index]); !sound)
      return located(fmt::format("when[{}]", index), sound.error());
  }
  return valid;
}

Status check_graph(const Machine& machine) {
  Status valid = check_count("states", machine.states.size(), 1, limits::kStates);
  if (valid)
    valid = check_count("transitions", machine.transitions.size(), 0, limits::kTransitions);
  if (!valid) return valid;
  if (machine.start >= machine.states.size()) return invalid("start: there is no such state");
  std::set<std::string_view> names;
  for (const Machine::State& state : machine.states) {
    if (const Status named = check_name("state", state.name); !named)
      return located("states", named.error());
    if (!names.insert(state.name).second)
      return invalid("states: {} is there twice", quote(state.name));
    if (!is_within(std::abs(state.speed), 0, 1e3))
      return invalid("states.{}.speed: it is over the limit of 1000", printable(state.name));
  }
  for (std::size_t index = 0; index < machine.transitions.size(); ++index) {
    if (const Status sound = check_transition(machine.transitions[index], names.size()); !sound)
      return located(fmt::format("transitions[{}]", index), sound.error());
  }
  return {};
}

}  // namespace

std::optional<std::uint32_t> Machine::find_state(std::string_view name) const {
  const auto found = std::ranges::find(states, name, &State::name);
  if (found == states.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - states.begin());
}

std::size_t part_count(const Graph& graph) {
  const auto* blend = std::get_if<Blend>(&graph);
  return blend != nullptr ? blend->samples.size() : std::get<Machine>(graph).states.size();
}

void list_parameters(const Graph& graph, std::vector<std::string_view>& out) {
  if (const auto* blend = std::get_if<Blend>(&graph)) {
    out.insert(out.end(), blend->parameters.begin(), blend->parameters.end());
    return;
  }
  for (const Machine::Transition& transition : std::get<Machine>(graph).transitions) {
    for (const Machine::Condition& condition : transition.when)
      out.emplace_back(condition.parameter);
  }
}

void list_triggers(const Graph& graph, std::vector<std::string_view>& out) {
  const auto* machine = std::get_if<Machine>(&graph);
  if (machine == nullptr) return;
  for (const Machine::Transition& transition : machine->transitions) {
    if (!transition.on.empty()) out.emplace_back(transition.on);
  }
}

Status validate(const Graph& graph) {
  return std::visit([](const auto& specific) { return check_graph(specific); }, graph);
}

}  // namespace posewire::anim
