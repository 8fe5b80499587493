// A set's `machines`.
#include <algorithm>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/set/set_draft.h"

namespace posewire::formats::set {
namespace {

constexpr std::string_view kAnyState = "*";

std::uint32_t require_state(const anim::Machine& machine, std::string_view name,
                            const Place& place) {
  if (const std::optional<std::uint32_t> state = machine.find_state(name)) return *state;
  std::vector<std::string_view> known;
  known.reserve(machine.states.size());
  for (const anim::Machine::State& state : machine.states) known.emplace_back(state.name);
  fail(place, unknown_name("state", name, known));
}

std::optional<float> read_bound(const Json& value) {
  return value ? std::optional(static_cast<float>(value.number())) : std::nullopt;
}

anim::Machine::Transition read_transition(const Json& entry, const anim::Machine& machine,
                                          SetDraft& draft) {
  entry.allow_only({"from", "to", "on", "when", "after", "fade"});
  anim::Machine::Transition transition{
      .to = require_state(machine, entry["to"].text(), entry["to"].place()),
      .on = std::string(entry["on"].text_or("")),
      .after = entry["after"].number_or(0)};
  transition.fade = entry["fade"].number_or(transition.fade);
  if (const std::string_view from = entry["from"].text_or(kAnyState); from != kAnyState)
    transition.from = require_state(machine, from, entry["from"].place());
  for (std::size_t index = 0; index < entry["when"].size(); ++index) {
    const Json condition = entry["when"].item(index);
    condition.allow_only({"parameter", "above", "below"});
    transition.when.push_back({draft.use_parameter(condition["parameter"]),
                               read_bound(condition["above"]), read_bound(condition["below"])});
  }
  return transition;
}

void read_machine(std::string_view name, const Json& entry,
                  const std::set<std::string_view>& machines, SetDraft& draft) {
  entry.allow_only({"start", "states", "transitions"});
  const auto states = entries_of(entry["states"], "state");
  if (states.empty()) fail(entry["states"].place(), "there must be at least 1");
  if (states.size() > limits::kStates)
    fail_limit(entry["states"].place(), "there are {}; the limit is {}", states.size(),
               limits::kStates);

  anim::Machine machine;
  std::vector<std::uint32_t> parts;
  for (const auto& [state_name, state] : states) {
    state.allow_only({"play", "speed", "looped"});
    if (state_name == kAnyState)
      fail(state.place(), "'*' stands for any state, and cannot name one");
    if (machines.contains(state["play"].text())) {
      fail(state["play"].place(),
           "{} is a machine; a state must play a clip or a blend, so that none can form a cycle",
           quote(state["play"].text()));
    }
    parts.push_back(draft.find(state["play"]));
    machine.states.push_back({std::string(state_name), state["speed"].number_or(1)});
    if (state["looped"]) machine.states.back().looped = state["looped"].boolean();
  }

  const std::string& first = draft.first_keys[printable(entry["states"].place().text)];
  machine.start = require_state(machine, entry["start"].text_or(first), entry["start"].place());
  for (std::size_t index = 0; index < entry["transitions"].size(); ++index)
    machine.transitions.push_back(
        read_transition(entry["transitions"].item(index), machine, draft));
  require_within(anim::validate(machine), entry.place());
  draft.add_graph({std::string(name), std::move(machine), std::move(parts)}, entry.place());
}

}  // namespace

void read_machines(const Json& machines, SetDraft& draft) {
  const auto entries = entries_of(machines, "machine");
  std::set<std::string_view> names;
  for (const auto& [name, entry] : entries) names.insert(name);
  // A name that is taken is refused as such, where the machine is added.
  for (const auto& clip : draft.bundle().clips) names.erase(clip.name);
  for (const auto& blend : draft.bundle().graphs) names.erase(blend.name);
  for (const auto& [name, entry] : entries) read_machine(name, entry, names, draft);
}

}  // namespace posewire::formats::set
