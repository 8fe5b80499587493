#include "tests/support/analog_crowd.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "server/content/formats/import.h"
#include "tests/support/files.h"
#include "tests/support/require.h"
#include "tests/support/sets.h"
#include "tests/support/stand_ins.h"

namespace posewire::test {
namespace {

constexpr std::array kGaits{"Idle",      "Walking_A",           "Running_B",
                            "Running_A", "Running_Strafe_Left", "Running_Strafe_Right"};
constexpr std::array kGaitSpeeds{0.0, 0.73, 2.28, 4.53};  // Of the first four.
constexpr std::array kAims{"Up", "Down", "Left", "Right"};
constexpr std::array kActions{"1H_Melee_Attack_Chop", "1H_Melee_Attack_Slice_Diagonal",
                              "1H_Melee_Attack_Slice_Horizontal", "Dodge_Left"};

// The stand-in's clips under the rogue's names, and about as long as the rogue's.
anim::Bundle stand_in_rogue() {
  const anim::Bundle man = stand_in_humanoid();
  std::vector joints(man.rigs[0].rig->joints().begin(), man.rigs[0].rig->joints().end());
  const std::map<std::string, std::string> renamed{{joints[2].name, "spine"},
                                                   {joints[3].name, "chest"}};
  const auto rename = [&](std::string& name) {
    name = renamed.contains(name) ? renamed.at(name) : name;
  };
  for (anim::Joint& joint : joints) rename(joint.name);
  anim::Bundle rogue{
      .rigs = {{"", std::make_shared<const anim::Rig>(require(anim::Rig::create(joints, {})))}}};

  constexpr std::array kSeconds{1.067F, 1.067F, 1.067F, 0.8F,   0.8F,
                                0.8F,   1.067F, 1.0F,   1.067F, 0.4F};
  for (std::size_t index = 0; index < kSeconds.size(); ++index) {
    anim::Clip clip = *man.clips[index].clip;
    for (anim::JointCurves& curves : clip.joints) {
      rename(curves.joint);
      for (float& time : std::get<anim::QuatCurve>(curves.rotation).times)
        time *= kSeconds[index] / static_cast<float>(clip.duration);
    }
    clip.duration = kSeconds[index];
    clip.looped = false;
    rogue.clips.push_back({index < kGaits.size() ? kGaits[index] : kActions[index - kGaits.size()],
                           std::make_shared<const anim::Clip>(std::move(clip))});
  }
  return rogue;
}

std::shared_ptr<const room::AssetPack> make_pack(anim::Bundle rogue) {
  constexpr float kTurn = glm::radians(45.0F);
  const std::map<std::string, glm::vec3> aims{{"Ahead", {0, 0, 0}},
                                              {"Up", {-kTurn, 0, 0}},
                                              {"Down", {kTurn, 0, 0}},
                                              {"Left", {0, kTurn, 0}},
                                              {"Right", {0, -kTurn, 0}}};
  for (const auto& [name, angles] : aims) {
    const anim::QuatCurve turn{.times = {0}, .values = {glm::quat(angles)}};
    const anim::Clip clip{
        .duration = 1, .looped = true, .joints = {{.joint = "chest", .rotation = turn}}};
    rogue.clips.push_back({name, std::make_shared<const anim::Clip>(clip)});
  }
  return require(room::prepare(require(import_set("hero", rogue, R"("blends": {
    "Move": {"parameters": ["side", "forward"], "samples": [
      {"clip": "Idle", "at": [0, 0]}, {"clip": "Walking_A", "at": [0, 0.73]},
      {"clip": "Running_B", "at": [0, 2.28]}, {"clip": "Running_A", "at": [0, 4.53]},
      {"clip": "Running_Strafe_Left", "at": [3.95, 2.27]},
      {"clip": "Running_Strafe_Right", "at": [-3.95, 2.27]}]},
    "Aim": {"parameters": ["yaw", "pitch"], "samples": [
      {"clip": "Ahead", "at": [0, 0]}, {"clip": "Up", "at": [0, 0.8]}, {"clip": "Down", "at": [0, -0.8]},
      {"clip": "Left", "at": [0.8, 0]}, {"clip": "Right", "at": [-0.8, 0]}]}})"))));
}

std::vector<Play> opening(AnalogCrowd::Style style) {
  if (style != AnalogCrowd::Style::kAdjust) {
    return {{.clip = "hero/Move", .priority = Priority::kMovement},
            {.clip = "hero/Aim", .additive = true, .additive_base = "hero/Ahead"}};
  }
  std::vector<Play> plays;
  for (const std::string name : kGaits) {
    const bool leads = name == "Walking_A";
    plays.insert(leads ? plays.begin() : plays.end(), {.clip = "hero/" + name,
                                                       .track = name,
                                                       .weight = 0,
                                                       .looped = true,
                                                       .priority = Priority::kMovement,
                                                       .sync_to = leads ? "" : "Walking_A"});
  }
  for (const std::string name : kAims) {
    plays.push_back({.clip = "hero/" + name,
                     .track = name,
                     .weight = 0,
                     .additive = true,
                     .additive_base = "hero/Ahead"});
  }
  return plays;
}

}  // namespace

std::shared_ptr<const room::AssetPack> AnalogCrowd::pack(bool real) {
  if (real) {
    static const auto rogue =
        make_pack(require(formats::import_file(corpus_folder() / "humanoids/Rogue.glb")).bundle);
    return rogue;
  }
  static const auto stand_in = make_pack(stand_in_rogue());
  return stand_in;
}

AnalogCrowd::AnalogCrowd(room::Room& room, Style style, int players, bool real,
                         const std::string& owner)
    : style_(style) {
  require(room.load(pack(real)));
  for (int index = 0; index < players; ++index) {
    const int row = index / 8;
    const Player& player =
        players_.emplace_back(Player{fmt::format("p{}", index), {index % 8 * 6, 0, row * 6}});
    const bool owned = index == 0 && !owner.empty();
    require(room.apply(Spawn{.character = player.name,
                             .rig = "hero",
                             .owner = owned ? owner : "",
                             .ties = Ties::kMix,
                             .owner_moves = owned}));
    for (Play& play : opening(style)) {
      play.character = player.name;
      require(room.apply(play));
    }
  }
}

void AnalogCrowd::adjust(Player& player, const Sticks& sticks) {
  const auto& [speed, heading, yaw, pitch] = sticks;
  const std::size_t low = speed >= kGaitSpeeds[2] ? 2 : speed >= kGaitSpeeds[1] ? 1 : 0;
  const double share = (speed - kGaitSpeeds[low]) / (kGaitSpeeds[low + 1] - kGaitSpeeds[low]);
  const double side = std::abs(heading) / 1.047 * speed / kGaitSpeeds[3];
  std::map<std::string, double> weights{{"Up", std::max(0.0, pitch) / 0.8},
                                        {"Down", std::max(0.0, -pitch) / 0.8},
                                        {"Left", std::max(0.0, yaw) / 0.8},
                                        {"Right", std::max(0.0, -yaw) / 0.8}};
  for (const char* gait : kGaits) weights[gait] = 0;
  weights[kGaits[low]] = (1 - share) * (1 - side);
  weights[kGaits[low + 1]] = share * (1 - side);
  weights[kGaits[heading < 0 ? 5 : 4]] = side;
  weights["pace"] = 1 + speed / 14;

  const auto changed = [&](const std::string& key) {
    return !started_ || weights[key] != player.weights[key];
  };
  for (const auto& [track, weight] : weights) {
    const bool leads = track == "Walking_A";
    if (track == "pace" || !(changed(track) || (leads && changed("pace")))) continue;
    commands_.emplace_back(Adjust{player.name, track, static_cast<float>(weight), 1.0 / 30,
                                  leads ? std::optional(weights["pace"]) : std::nullopt});
  }
  player.weights = std::move(weights);
}

void AnalogCrowd::fight(const Player& player, Tick beat) {
  const auto clip = [](Tick action) {
    return fmt::format("hero/{}", kActions.at(static_cast<std::size_t>(action)));
  };
  if (beat <= 42 && beat % 21 == 0) {
    commands_.emplace_back(Play{.character = player.name,
                                .clip = clip(beat / 21),
                                .group = "attack",
                                .mask = {"spine"},
                                .restart = true});
  }
  if (beat == 120) {
    commands_.emplace_back(Play{.character = player.name,
                                .clip = clip(3),
                                .priority = Priority::kAction2,
                                .restart = true});
  }
}

std::span<const Command> AnalogCrowd::commands_at(RoomTime time) {
  commands_.clear();
  const double t = to_seconds(time);
  Tick index = 0;
  for (Player& player : players_) {
    const auto i = static_cast<double>(index);
    const Sticks sticks{std::clamp(2.2 + 2.6 * std::sin(0.9 * t + 1.7 * i), 0.0, 4.5),
                        0.9 * std::sin(0.7 * t + 2.3 * i), 0.6 * std::sin(1.7 * t + 2 * i),
                        0.5 * std::sin(2.1 * t + i) + 0.1 * std::sin(7 * t)};
    const double facing = 0.9 * t + i;
    player.position +=
        sticks.speed / 30 *
        glm::dvec3(std::sin(facing + sticks.heading), 0, std::cos(facing + sticks.heading));
    commands_.emplace_back(
        Move{player.name, to_plain(player.position),
             to_plain(glm::angleAxis(static_cast<float>(facing), glm::vec3(0, 1, 0)))});
    if (style_ == Style::kAdjust) {
      adjust(player, sticks);
    } else if (style_ == Style::kGraph || !started_) {
      commands_.emplace_back(SetParameters{player.name,
                                           {{"side", sticks.speed * std::sin(sticks.heading)},
                                            {"forward", sticks.speed * std::cos(sticks.heading)},
                                            {"yaw", sticks.yaw},
                                            {"pitch", sticks.pitch}}});
    }
    if (fights) fight(player, (std::llround(t * 30) + 11 * index) % 150);
    ++index;
  }
  started_ = true;
  return commands_;
}

void AnalogCrowd::drive(room::Room& room) {
  for (const Command& command : commands_at(room.time())) require(room.apply(command));
}

}  // namespace posewire::test
