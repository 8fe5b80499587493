#include "common/state/clip_info.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace posewire::state {

bool ClipInfo::answers_to(std::string_view candidate) const {
  return name == candidate || std::ranges::find(aliases, candidate) != aliases.end();
}

double ClipInfo::top_speed(bool when_looped) const {
  constexpr double kTopSpeed = 1e6;
  constexpr double kEventsPerSecond = 10'000;
  if (!when_looped || duration == 0) return kTopSpeed;
  return std::min(kTopSpeed, kEventsPerSecond * duration / static_cast<double>(markers.size() + 1));
}

Result<ClipInfo> describe_graph(AssetId id, std::string name, anim::Graph graph,
                                std::vector<std::shared_ptr<const ClipInfo>> parts) {
  const auto suits = [&](const auto& part) {
    return !part->graph || (part->blend() && std::holds_alternative<anim::Machine>(graph));
  };
  if (parts.size() != anim::part_count(graph) || !std::ranges::all_of(parts, suits))
    return invalid("its parts are not those of a blend or a machine");

  ClipInfo info{.id = id,
                .name = std::move(name),
                .looped = true,
                .graph = std::make_shared<const anim::Graph>(std::move(graph)),
                .parts = std::move(parts)};
  const anim::Blend* blend = info.blend();
  info.priority = info.parts[blend != nullptr ? 0 : info.machine()->start]->priority;
  if (blend == nullptr) return info;

  std::vector<anim::ClipTiming> timings;
  timings.reserve(info.parts.size());
  for (const auto& part : info.parts) timings.push_back({part->duration, part->markers});
  Result<anim::BlendSpace> space = anim::BlendSpace::create(*blend, timings);
  if (!space) return space.error();
  info.space = std::make_shared<const anim::BlendSpace>(*std::move(space));
  info.duration = 1;
  info.looped = blend->looped;
  info.markers = info.space->markers();
  return info;
}

Playable Playable::of_graph(std::shared_ptr<const ClipInfo> graph,
                            std::span<const Playable> parts) {
  auto binding = std::make_shared<Binding>();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const auto& [part, bound] = parts[index];
    binding->parts.push_back(bound);
    binding->reach = std::max(binding->reach, bound->reach);
    binding->growth = std::max(binding->growth, bound->growth);
    if (!graph->space || part->duration == 0) continue;
    // A clip with fewer strides than the others comes round several times in a cycle.
    const double span =
        graph->space->unwrapped_time(index, 1) - graph->space->unwrapped_time(index, 0);
    const auto laps = static_cast<float>(std::abs(span) / part->duration);
    binding->sweep = std::max(binding->sweep, bound->sweep * laps);
  }
  return {std::move(graph), std::move(binding)};
}

bool Playable::has_curves() const {
  if (!info->graph) return binding->bound != nullptr;
  return info->machine() != nullptr ||
         std::ranges::all_of(binding->parts, [](const auto& part) { return !!part->bound; });
}

Playable Playable::as_additive_base() const {
  const anim::Blend* blend = info->blend();
  if (blend == nullptr) return *this;
  const auto nearest = std::ranges::min_element(
      blend->samples, {}, [](const anim::Blend::Sample& sample) { return glm::length(sample.at); });
  return part(static_cast<std::size_t>(nearest - blend->samples.begin()));
}

}  // namespace posewire::state
