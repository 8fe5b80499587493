#include "tools/bots/analog.h"

#include <charconv>

#include "common/anim/eval/measure.h"
#include "common/assets/assets.h"

namespace posewire::bots {
namespace {

constexpr double kTopSpeed = 4.5;
constexpr double kAttackEvery = 2;
constexpr double kStandsFor = 1.5;  // Until its owner is sure to have it, and its clips.
constexpr double kLongestLag = 1;   // From an owner's display to the same move on the server.
constexpr float kAimLimit = 0.8F;   // Radians.

void add_blend(std::string name, anim::Blend blend, std::vector<std::uint32_t> parts,
               const anim::Rig& rig, anim::Bundle& bundle) {
  std::vector<anim::ClipTiming> timings;
  std::vector<std::shared_ptr<const anim::BoundClip>> kept;
  std::vector<const anim::BoundClip*> bound;
  for (const std::uint32_t part : parts) {
    const auto& clip = bundle.clips[part].clip;
    timings.push_back({clip->duration, clip->markers});
    const auto binding = anim::BoundClip::bind(rig, clip);
    bound.push_back(binding ? kept.emplace_back(*binding).get() : nullptr);
  }
  // Otherwise the server will say what is wrong with it.
  if (const auto space = anim::BlendSpace::create(blend, timings))
    blend.sensitivity = anim::measure_sensitivity(blend, *space, &rig, bound);
  bundle.graphs.push_back({std::move(name), std::move(blend), std::move(parts)});
}

// "Move" mixes up to three gaits by speed, and "Aim" five turns of one joint.
anim::Bundle analog_assets(const Part& part) {
  anim::Bundle bundle{.clips = {{"Attack", part.layers.back().clip}}};
  const auto add_clip = [&](std::string name, std::shared_ptr<const anim::Clip> clip) {
    bundle.clips.push_back({std::move(name), std::move(clip)});
    return static_cast<std::uint32_t>(bundle.clips.size() - 1);
  };

  anim::Blend move{.parameters = {"speed"}};
  std::vector<std::uint32_t> gaits;
  for (std::size_t index = 0; index < 3; ++index) {
    gaits.push_back(
        add_clip(fmt::format("Gait{}", index), part.gaits[index % part.gaits.size()].clip));
    move.samples.push_back({{kTopSpeed * static_cast<double>(index) / 2, 0}});
  }

  anim::Blend aim{.parameters = {"yaw", "pitch"}};
  std::vector<std::uint32_t> aims;
  for (const glm::vec2 way : {glm::vec2(0, 0), {1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    const glm::vec2 at = way * kAimLimit;
    const anim::QuatCurve turn{.times = {0}, .values = {glm::quat(glm::vec3(-at.y, at.x, 0))}};
    aims.push_back(add_clip(fmt::format("Aim{}", aims.size()),
                            std::make_shared<const anim::Clip>(anim::Clip{
                                .duration = 1,
                                .looped = true,
                                .joints = {{.joint = part.struck_joint, .rotation = turn}}})));
    aim.samples.push_back({at});
  }
  add_blend("Move", std::move(move), std::move(gaits), *part.skeleton, bundle);
  add_blend("Aim", std::move(aim), std::move(aims), *part.skeleton, bundle);
  return bundle;
}

}  // namespace

std::size_t AnalogPlayer::place_of(std::string_view character) {
  const std::string_view digits = character.substr(character.rfind('-') + 1);
  std::size_t number = 1;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number - 1;
}

// In radians a second, of its cycle from standing to sprinting.
double AnalogPlayer::pace() const {
  return 0.7 + 0.013 * static_cast<double>((place_ * 7 + settings_->seed) % 41);
}

double AnalogPlayer::angle_at(double age) const {
  const double time = std::max(age - kStandsFor, 0.0);
  return kTopSpeed / 2 * (time - std::sin(pace() * time) / pace()) / Circle::kRadius;
}

Move AnalogPlayer::move(std::string character, double age) const {
  const Placement place = circle_.at(angle_at(age));
  return {std::move(character), to_plain(place.position), to_plain(place.rotation)};
}

std::vector<Command> AnalogPlayer::act(const std::string& character, double before,
                                       double age) const {
  const double time = age - kStandsFor;
  if (time <= 0) return {};
  const auto offset = static_cast<double>(place_);
  std::vector<Command> commands{
      move(character, age),
      SetParameters{character,
                    {{"speed", kTopSpeed / 2 * (1 - std::cos(pace() * time))},
                     {"yaw", 0.6 * std::sin(2 * pace() * time)},
                     {"pitch", 0.5 * std::sin(2.1 * time) + 0.1 * std::sin(7 * time)}}}};
  const auto beat = [&](double seconds) {
    return std::floor(seconds / kAttackEvery + 0.37 * offset);
  };
  if (beat(age) != beat(before)) {
    commands.emplace_back(Play{.character = character,
                               .clip = settings_->own_assets_name() + "/Attack",
                               .track = std::string(kAttackTrack),
                               .fade = 0.25,
                               .weight = 0.6F,
                               .looped = false,
                               .priority = Priority::kAction,
                               .restart = true,
                               .end_fade = 0.25});
  }
  return commands;
}

double AnalogPlayer::turn_to_start(const glm::dvec3& root, double age) const {
  const double latest = angle_at(age);
  const double drawn =
      latest + std::remainder(circle_.angle_of(root) - latest, 2 * std::numbers::pi);
  return -std::clamp(drawn, angle_at(age - kLongestLag), latest);
}

std::vector<Command> AnalogScript::open(std::vector<Part> parts, std::string owner,
                                        std::string prefix) {
  prefix_ = std::move(prefix);
  age_ = 0;
  const std::string assets = settings_->own_assets_name();
  std::vector<Command> commands{
      Load{.name = assets, .data = wire::encode(analog_assets(parts.front()))}};
  for (std::size_t place = 0; place < settings_->characters; ++place) {
    const bool has_owner = place < settings_->owners();
    const Move start = AnalogPlayer(place, *settings_).move(name_of(place), 0);
    commands.emplace_back(Spawn{.character = start.character,
                                .rig = parts.front().rig,
                                .owner = has_owner ? settings_->viewer_name(place + 1) : owner,
                                .position = *start.position,
                                .rotation = *start.rotation,
                                .allowed_clips = {assets + "/Attack"},
                                .when_owner_leaves = WhenOwnerLeaves::kDespawn,
                                .owner_moves = has_owner});
    commands.emplace_back(Hide{owner, start.character});
    commands.emplace_back(Play{
        .character = start.character, .clip = assets + "/Move", .priority = Priority::kMovement});
    commands.emplace_back(Play{.character = start.character,
                               .clip = assets + "/Aim",
                               .additive = true,
                               .additive_base = assets + "/Aim0"});
  }
  return commands;
}

std::vector<Command> AnalogScript::step(double seconds) {
  const double before = std::exchange(age_, age_ + seconds);
  std::vector<Command> commands;
  for (std::size_t place = settings_->owners(); place < settings_->characters; ++place) {
    std::ranges::move(AnalogPlayer(place, *settings_).act(name_of(place), before, age_),
                      std::back_inserter(commands));
  }
  return commands;
}

std::vector<Command> AnalogScript::close() const {
  std::vector<Command> commands;
  commands.reserve(settings_->characters);
  for (std::size_t place = 0; place < settings_->characters; ++place)
    commands.emplace_back(Despawn{name_of(place)});
  return commands;
}

}  // namespace posewire::bots
