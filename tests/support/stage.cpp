#include "tests/support/stage.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "server/content/packs.h"

namespace posewire::test {
namespace {

anim::Clip looped(anim::Clip clip) {
  clip.looped = true;
  return clip;
}

anim::Clip swing() {
  anim::EulerCurve turn;
  turn.angles[2] = {.times = {0, 0.5F, 1},
                    .values = {-0.5F, 0.5F, -0.5F},
                    .eases = std::vector(3, anim::Ease::kHermite),
                    .handles = {{}, {}, {}}};
  return {.duration = 1, .looped = true, .joints = {{.joint = "arm", .rotation = turn}}};
}

anim::Clip blink() {
  const anim::ScalarCurve visible{
      .times = {0, 0.5F}, .values = {1, 0}, .eases = std::vector(2, anim::Ease::kStep)};
  const anim::ScalarCurve glow{.times = {0, 1}, .values = {0, 2}};
  return {.duration = 1, .properties = {{"hand", "visible", visible}, {"hand", "glow", glow}}};
}

}  // namespace

anim::Clip slide(float from, float to, double duration, const std::vector<std::string>& joints) {
  anim::Clip clip{.duration = duration};
  for (const std::string& joint : joints) {
    clip.joints.push_back({.joint = joint});
    clip.joints.back().translation[0] = {.times = {0, static_cast<float>(duration)},
                                         .values = {from, to}};
  }
  return clip;
}

anim::Bundle test_bundle() {
  const Trs up{.translation = {0, 1, 0}};
  anim::Rig rig =
      *anim::Rig::create({{"body", anim::kNoParent, up}, {"arm", 0, up}, {"hand", 1, up}},
                         {{"hand", "visible", 1}, {"hand", "glow", 0}});
  anim::Bundle bundle{.name = "t",
                      .rigs = {{"", std::make_shared<const anim::Rig>(std::move(rig))}}};
  anim::Clip marked = slide(0, 1, 1);
  marked.markers = {{"start", 0}, {"step", 0.25, "left"}, {"end", 1}};
  const std::vector<std::pair<std::string, anim::Clip>> clips{
      {"ten", looped(slide(10, 10, 1))},
      {"twenty", looped(slide(20, 20, 1))},
      {"forty", looped(slide(40, 40, 1))},
      {"ramp", slide(0, 1, 1)},
      {"long", looped(slide(0, 2, 2))},
      {"arm", looped(slide(100, 100, 1, {"arm"}))},
      {"marked", marked},
      {"swing", swing()},
      {"blink", blink()}};
  for (const auto& [name, clip] : clips)
    bundle.clips.push_back({name, std::make_shared<const anim::Clip>(clip)});
  return bundle;
}

std::shared_ptr<const room::AssetPack> test_pack() {
  static const auto pack = *room::prepare(test_bundle());
  return pack;
}

anim::Bundle with_clip(anim::Bundle bundle, const std::string& name, anim::Clip clip) {
  std::ranges::find(bundle.clips, name, &anim::Bundle::NamedClip::name)->clip =
      std::make_shared<const anim::Clip>(std::move(clip));
  return bundle;
}

std::string describe(const Event& event) {
  std::string text = fmt::format("{:.2f} {} {}", event.time, name_of(event.kind),
                                 event.track.empty() ? event.character : event.track);
  for (const std::string_view part : {event.name, event.value}) {
    if (!part.empty()) text.append(" ").append(part);
  }
  return text;
}

testing::AssertionResult succeeds(const Status& status) {
  return status ? testing::AssertionSuccess()
                : testing::AssertionFailure() << status.error().message;
}

testing::AssertionResult fails_with(const Status& status, std::string_view text) {
  if (status) return testing::AssertionFailure() << "it succeeded";
  if (status.error().message.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status.error().message;
}

Stage::Stage(int tick_rate, Spawn spawn, Tick first_tick)
    : room_({.tick_rate = tick_rate}, first_tick), start_(room_.time()) {
  content::load_built_in_rigs(room_);
  EXPECT_TRUE(succeeds(room_.load(test_pack())));
  apply(std::move(spawn));
}

Status Stage::attempt(Command command, const room::Sender& sender) {
  std::visit(
      [](auto& specific) {
        if constexpr (
            requires { specific.character; } && !requires { specific.position, specific.viewer; }) {
          if (specific.character.empty()) specific.character = "c";
        }
      },
      command);
  return content::apply(room_, command, sender);
}

void Stage::run_tick() {
  room_.finish_tick();
  room_.state().for_each_event([this](Event event) {
    event.time -= to_seconds(start_);
    events_.push_back(describe(event));
  });
  room_.open_next_tick();
}

void Stage::run_to(double seconds) {
  while (room_.tick() < room_.rate().at_or_after(time_of(seconds))) run_tick();
}

const anim::Pose& Stage::pose_at(double seconds) {
  while (room_.tick() <= room_.rate().at_or_after(time_of(seconds))) run_tick();
  return rewinder_.rewind(room_.state(), *room_.state_of("c"), time_of(seconds)).pose;
}

std::vector<std::string> Stage::events_until(double seconds) {
  pose_at(seconds);
  return std::exchange(events_, {});
}

}  // namespace posewire::test
