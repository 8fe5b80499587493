// A set's `blends`.
#include <algorithm>
#include <utility>

#include "common/anim/blend_space/blend_space.h"
#include "common/anim/eval/measure.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/set/set_draft.h"

namespace posewire::formats::set {
namespace {

glm::dvec2 read_place(const Json& at, std::size_t parameters) {
  if (parameters == 1 && !at.is_array()) return {at.number(), 0};
  if (at.size() != parameters)
    fail(at.place(), "expected a number for each of {} parameters but found {}", parameters,
         at.size());
  return {at.item(0).number(), parameters > 1 ? at.item(1).number() : 0};
}

// One parameter is a speed, which is negative for a sample that goes against the fastest.
void flatten(std::span<anim::Blend::Sample> samples, std::span<const std::size_t> measured) {
  glm::dvec2 fastest(0);
  for (const std::size_t index : measured) {
    if (glm::length(samples[index].at) > glm::length(fastest)) fastest = samples[index].at;
  }
  for (const std::size_t index : measured) {
    glm::dvec2& at = samples[index].at;
    at = {glm::dot(at, fastest) < 0 ? -glm::length(at) : glm::length(at), 0};
  }
}

class BlendReader {
 public:
  BlendReader(SetDraft& draft, std::set<std::string_view> graph_names)
      : draft_(draft), graph_names_(std::move(graph_names)) {}

  void read(std::string_view name, const Json& entry) {
    entry.allow_only({"parameters", "sync_markers", "samples", "looped"});
    anim::Blend blend{.looped = entry["looped"].boolean_or(true)};
    const Json parameters = entry["parameters"];
    if (parameters.size() != 1 && parameters.size() != 2)
      fail(parameters.place(), "a blend needs one or two, not {}", parameters.size());
    for (std::size_t index = 0; index < parameters.size(); ++index)
      blend.parameters.push_back(draft_.use_parameter(parameters.item(index)));

    const std::vector<std::uint32_t> parts = read_samples(entry["samples"], blend);
    read_sync_markers(entry["sync_markers"], parts, blend);
    require_within(anim::validate(blend), entry.place());
    measure(blend, parts, entry.place());
    draft_.add_graph({std::string(name), std::move(blend), parts}, entry.place());
  }

 private:
  const anim::Clip& clip(std::uint32_t number) const { return *draft_.bundle().clips[number].clip; }

  // Null if the set has no rig, or the clip does not fit it.
  const anim::BoundClip* bound(std::uint32_t number) {
    const auto [entry, is_new] = bound_.try_emplace(number);
    if (is_new && draft_.rig() != nullptr) {
      auto result = anim::BoundClip::bind(*draft_.rig(), draft_.bundle().clips[number].clip);
      if (result) entry->second = *std::move(result);
    }
    return entry->second.get();
  }

  std::vector<std::uint32_t> read_samples(const Json& samples, anim::Blend& blend) {
    if (samples.size() > limits::kSamples)
      fail_limit(samples.place(), "there are {}; the limit is {}", samples.size(),
                 limits::kSamples);
    std::vector<std::uint32_t> parts;
    std::vector<std::size_t> measured;
    bool placed_by_hand = false;  // Anywhere but at rest.
    for (std::size_t index = 0; index < samples.size(); ++index) {
      const Json sample = samples.item(index);
      sample.allow_only({"clip", "at", "speed"});
      if (graph_names_.contains(sample["clip"].text())) {
        fail(sample["clip"].place(),
             "{} is a blend or a machine; a sample must be a clip, so that none can form a cycle",
             quote(sample["clip"].text()));
      }
      parts.push_back(draft_.find(sample["clip"]));
      const double speed = sample["speed"].number_or(1);
      const glm::dvec2 at = sample["at"] ? read_place(sample["at"], blend.parameters.size())
                                         : velocity_of(parts.back(), sample.place()) * speed;
      if (!sample["at"]) measured.push_back(index);
      placed_by_hand = placed_by_hand || (sample["at"] && at != glm::dvec2(0));
      blend.samples.push_back({at, speed});
    }
    if (blend.parameters.size() == 1) flatten(blend.samples, measured);
    blend.by_velocity = !measured.empty() && !placed_by_hand;
    return parts;
  }

  glm::dvec2 velocity_of(std::uint32_t number, const Place& place) {
    const anim::BoundClip* measurable = bound(number);
    if (measurable == nullptr)
      fail(place, "it needs an 'at', since the set has no rig on which to measure its velocity");
    return require(anim::ground_velocity(*draft_.rig(), *measurable), place);
  }

  void read_sync_markers(const Json& names, std::span<const std::uint32_t> parts,
                         anim::Blend& blend) const {
    std::vector<std::string_view> known;
    for (const std::uint32_t part : parts) {
      for (const Marker& marker : clip(part).markers) known.emplace_back(marker.name);
    }
    std::ranges::sort(known);
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string_view name = names.item(index).text();
      if (!std::ranges::binary_search(known, name))
        fail(names.item(index).place(), unknown_name("marker", name, known));
      blend.sync_markers.emplace_back(name);
    }
  }

  void measure(anim::Blend& blend, std::span<const std::uint32_t> parts, const Place& place) {
    std::vector<anim::ClipTiming> timings;
    std::vector<const anim::BoundClip*> clips;
    for (const std::uint32_t part : parts) {
      timings.push_back({clip(part).duration, clip(part).markers});
      clips.push_back(bound(part));
    }
    const Result<anim::BlendSpace> space = anim::BlendSpace::create(blend, timings);
    if (!space) require_within(space.error(), place);
    blend.sensitivity = anim::measure_sensitivity(blend, *space, draft_.rig(), clips);
  }

  SetDraft& draft_;
  std::set<std::string_view> graph_names_;
  std::map<std::uint32_t, std::shared_ptr<const anim::BoundClip>> bound_;
};

}  // namespace

void read_blends(const Json& blends, const Json& machines, SetDraft& draft) {
  std::set<std::string_view> graph_names;
  for (const Json& section : {blends, machines}) {
    for (const auto& [name, entry] : section.members()) graph_names.insert(name);
  }
  // A name that a clip has too is refused as such, where the graph is added.
  for (const anim::Bundle::NamedClip& clip : draft.bundle().clips) graph_names.erase(clip.name);
  BlendReader reader(draft, std::move(graph_names));
  for (const auto& [name, entry] : entries_of(blends, "blend")) reader.read(name, entry);
}

}  // namespace posewire::formats::set
