#include "tests/support/random_commands.h"

#include <algorithm>
#include <array>
#include <map>
#include <type_traits>
#include <utility>

#include "common/commands/description.h"
#include "tests/support/random_anim.h"
#include "tests/support/require.h"
#include "tests/support/sets.h"

namespace posewire::test {
namespace {

constexpr int kClips = 5;
constexpr int kJoints = 10;

class Dice {
 public:
  Dice(std::mt19937& random, bool jumps) : random_(random), jumps_(jumps) {}

  bool one_in(unsigned chances) { return random_() % chances == 0; }
  std::string numbered(const std::string& stem, unsigned count) {
    return stem + std::to_string(random_() % count);
  }
  std::string track() { return numbered("track", 4); }
  double fade() { return jumps_ && one_in(4) ? 0 : random_between(random_, 0.1F, 0.7F); }
  float weight() { return one_in(2) ? 1 : random_between(random_, 0, 1.2F); }
  double speed() { return one_in(8) ? 0 : random_between(random_, -1.5F, 2); }

  Play play(const std::string& character) {
    Play play{.character = character,
              .clip = numbered("r/clip", kClips),
              .track = track(),
              .fade = fade(),
              .weight = weight(),
              .speed = speed(),
              .looped = one_in(2),
              .priority = static_cast<Priority>(2 + random_() % 3),
              .restart = one_in(3),
              .hold = one_in(4),
              .end_fade = fade()};
    if (one_in(3)) play.time = random_between(random_, 0, 1);
    if (one_in(2)) play.group = "group";
    if (one_in(4)) play.mask = {numbered("j", kJoints)};
    if (one_in(4)) play.sync_to = track();
    play.additive = one_in(6);
    return play;
  }

  Adjust adjust(const std::string& character) {
    Adjust adjust{.character = character, .track = track(), .fade = fade()};
    if (one_in(2)) adjust.weight = weight();
    if (one_in(2)) adjust.speed = speed();
    if (one_in(4)) adjust.looped = one_in(2);
    if (jumps_ && one_in(3)) adjust.time = random_between(random_, 0, 1);
    return adjust;
  }

  SetPose pose(const std::string& character) {
    SetPose pose{.character = character, .weight = one_in(3) ? 0 : weight(), .fade = fade()};
    if (!one_in(4))
      pose.joints.push_back({numbered("j", kJoints), Vec3{0, random_between(random_, 0, 0.3F), 0}});
    return pose;
  }

 private:
  std::mt19937& random_;
  bool jumps_;
};

// Draws each field of a struct by its rule.
struct FieldDice {
  std::mt19937& random;
  bool full;

  bool leaves_out() const { return !full && random() % 3 == 0; }
  std::size_t count() const { return leaves_out() ? 0 : 1 + random() % 3; }
  std::string name() const { return "żółw " + std::to_string(random()); }

  template <typename Struct>
  void fill(Struct& value) const {
    Description<Struct>::for_each_field(
        value, [this](std::string_view, auto& member, auto rule) { this->field(member, rule); });
  }
  template <typename Value, typename Rule>
  void field(Value& value, Rule field_rule) const {
    draw(value, field_rule);
  }
  template <typename Value, typename Rule>
  void field(std::optional<Value>& value, Rule field_rule) const {
    if (!leaves_out()) draw(value.emplace(), field_rule);
  }

  void draw(bool& value, rule::Any /*any*/) const { value = random() % 2 == 0; }
  void draw(std::string& value, rule::Any /*any*/) const { value = leaves_out() ? "" : name(); }
  void draw(std::vector<std::uint8_t>& value, rule::Any /*any*/) const {
    value.assign(count(), static_cast<std::uint8_t>(random()));
  }
  void draw(std::string& value, rule::Name kind) const {
    value = kind.may_be_empty && leaves_out() ? "" : name();
  }
  template <typename Value>
  void draw(Value& value, rule::Range range) const {
    if constexpr (std::is_class_v<Value>) {
      for (auto* part : {&value.x, &value.y, &value.z}) draw(*part, range);
    } else if (!leaves_out()) {
      value = static_cast<Value>(
          std::clamp<double>(random_between(random, -5, 20), range.low, range.high));
    }
  }
  void draw(Quat& value, rule::Rotation /*rotation*/) const {
    for (float* part : {&value.x, &value.y, &value.z, &value.w}) {
      *part = random_between(random, -1, 1);
    }
  }
  template <typename Enum>
  void draw(Enum& value, rule::Choice choice) const {
    value = static_cast<Enum>(random() % static_cast<unsigned>(choice.count));
  }
  template <typename Entry>
  void draw(std::vector<Entry>& entries, rule::List /*list*/) const {
    entries.resize(count());
    for (Entry& entry : entries) {
      if constexpr (std::is_same_v<Entry, std::string>) {
        entry = name();
      } else {
        fill(entry);
      }
    }
  }
  void draw(std::map<std::string, double>& entries, rule::Map map) const {
    for (std::size_t left = count(); left > 0; --left) draw(entries[name()], map.range);
  }
};

template <std::size_t... Kinds>
Command default_command(std::size_t kind, std::index_sequence<Kinds...> /*kinds*/) {
  return std::array{Command(std::in_place_index<Kinds>)...}.at(kind);
}

}  // namespace

anim::Bundle random_bundle(std::mt19937& random, bool jumps) {
  auto rig = std::make_shared<const anim::Rig>(
      random_rig(random, {.joints = kJoints, .pre_and_post = true, .properties = true}));
  anim::Bundle bundle{.name = "r", .rigs = {{"", rig}}};
  for (int index = 0; index < kClips; ++index) {
    anim::Clip clip = random_clip(random, *rig,
                                  {.duration = 0.6 + 0.35 * index,
                                   .turn = 0.6F,
                                   .eases = jumps,
                                   .jumps = jumps,
                                   .loops = !jumps});
    clip.markers = {{"early", 0.2}, {"late", clip.duration}};
    bundle.clips.push_back(
        {"clip" + std::to_string(index), std::make_shared<const anim::Clip>(std::move(clip))});
  }
  return bundle;
}

anim::Bundle with_graphs(const anim::Bundle& bundle) {
  return require(import_set("r", bundle, R"(
    "blends": {
      "graph0": {"parameters": ["u"], "sync_markers": ["early"],
                 "samples": [{"clip": "clip0", "at": 0}, {"clip": "clip2", "at": 0.5}, {"clip": "clip4", "at": 1}]},
      "graph1": {"parameters": ["u", "v"],
                 "samples": [{"clip": "clip0", "at": [0, 0]}, {"clip": "clip1", "at": [1, 0]},
                             {"clip": "clip2", "at": [0, 1], "speed": -1}, {"clip": "clip3", "at": [1, 1.2]}]}},
    "machines": {
      "graph2": {"states": {"a": {"play": "graph0"}, "b": {"play": "clip1"}, "c": {"play": "graph1", "speed": 2}},
                 "transitions": [{"to": "b", "on": "go", "fade": 0.3}, {"from": "b", "to": "c", "after": 0.8},
                                 {"from": "c", "to": "a", "after": 0.5, "when": [{"parameter": "v", "below": 0.5}]}]}})"));
}

Command random_graph_command(std::mt19937& random, const std::string& character) {
  Dice dice(random, true);
  if (dice.one_in(5)) return Trigger{character, "go"};
  if (dice.one_in(12))
    return Move{.character = character, .rotation = to_plain(random_rotation(random, 0.3F))};
  if (dice.one_in(4))
    return SetParameters{character,
                         {{dice.one_in(2) ? "u" : "v", random_between(random, -0.2F, 1.2F)}},
                         dice.fade()};
  Command command = random_command(random, character, true);
  if (auto* play = std::get_if<Play>(&command); play != nullptr && !dice.one_in(3)) {
    play->clip = dice.numbered("r/graph", 3);
    play->marker_weight = dice.one_in(3) ? 0.5F : 0;
    play->model_space = !play->mask.empty() && dice.one_in(2);
  }
  return command;
}

Command random_command(std::mt19937& random, const std::string& character, bool jumps) {
  Dice dice(random, jumps);
  if (dice.one_in(2)) return dice.play(character);
  if (dice.one_in(2)) return dice.adjust(character);
  if (dice.one_in(2)) return Stop{character, dice.track(), dice.fade()};
  if (dice.one_in(3)) return StopAll{character, {dice.track()}, dice.fade()};
  return dice.pose(character);
}

Command arbitrary_command(std::mt19937& random, std::size_t kind, bool full) {
  Command command = default_command(kind, std::make_index_sequence<std::variant_size_v<Command>>());
  std::visit([&](auto& specific) { FieldDice{random, full}.fill(specific); }, command);
  return command;
}

}  // namespace posewire::test
