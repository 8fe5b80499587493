#include "tools/view/graph_json.h"

#include "common/anim/blend_space/sample_map.h"

namespace posewire::view {
namespace {

using json::Json;

const std::string& name_of_part(const anim::Bundle& set, std::size_t part) {
  if (part >= set.clips.size()) return set.graphs[part - set.clips.size()].name;
  return set.clips[part].name.empty() ? set.name : set.clips[part].name;
}

Json blend_json(const anim::Blend& blend, std::span<const std::string> parts) {
  Json samples = Json::array();
  std::vector<glm::dvec2> points;
  for (std::size_t index = 0; index < blend.samples.size(); ++index) {
    const glm::dvec2& at = points.emplace_back(blend.samples[index].at);
    samples.push_back({{"clip", parts[index]}, {"at", {at.x, at.y}}});
  }
  const anim::SampleMap map(std::move(points));
  return {{"kind", "blend"},
          {"parameters", blend.parameters},
          {"samples", std::move(samples)},
          {"triangles", map.triangles()},
          {"hull", map.hull()}};
}

Json transition_json(const anim::Machine& machine, const anim::Machine::Transition& transition) {
  Json conditions = Json::array();
  for (const auto& [parameter, above, below] : transition.when) {
    conditions.push_back({{"parameter", parameter}});
    if (above) conditions.back()["above"] = *above;
    if (below) conditions.back()["below"] = *below;
  }
  Json object{{"to", machine.states[transition.to].name},
              {"on", transition.on},
              {"when", std::move(conditions)},
              {"after", transition.after}};
  if (transition.from) object["from"] = machine.states[*transition.from].name;
  return object;
}

Json machine_json(const anim::Machine& machine, std::span<const std::string> parts) {
  Json states = Json::array();
  for (std::size_t index = 0; index < machine.states.size(); ++index)
    states.push_back({{"name", machine.states[index].name}, {"play", parts[index]}});
  Json transitions = Json::array();
  for (const anim::Machine::Transition& transition : machine.transitions)
    transitions.push_back(transition_json(machine, transition));
  return {
      {"kind", "machine"}, {"states", std::move(states)}, {"transitions", std::move(transitions)}};
}

}  // namespace

Json graph_json(const anim::Bundle& set, const anim::Bundle::NamedGraph& named) {
  std::vector<std::string> parts;
  parts.reserve(named.parts.size());
  for (const std::uint32_t part : named.parts) parts.push_back(name_of_part(set, part));
  const auto* blend = std::get_if<anim::Blend>(&named.graph);
  Json object = blend != nullptr ? blend_json(*blend, parts)
                                 : machine_json(std::get<anim::Machine>(named.graph), parts);
  object["name"] = named.name;
  return object;
}

}  // namespace posewire::view
