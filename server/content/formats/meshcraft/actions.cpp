#include "server/content/formats/meshcraft/actions.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "common/anim/data/rig.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/property_names.h"

namespace posewire::formats::meshcraft {
namespace {

using anim::Ease;

Result<Keyable> find_keyable(std::string_view name) {
  static const std::vector<Keyable> kAll = all_keyables();
  std::vector<std::string_view> names;
  for (const Keyable& keyable : kAll) {
    if (same_word(name, keyable.name)) return keyable;
    names.push_back(keyable.name);
  }
  return unknown_name("property", name, names);
}

struct Key {
  float time = 0;
  float value = 0;
  Ease ease = Ease::kLinear;
  anim::Handles<float> handles;
};

Ease read_ease(const Element& keyframe, Warnings& warnings) {
  const std::string_view word = keyframe.text("interp");
  if (same_word(word, "step")) return Ease::kStep;
  if (same_word(word, "cubic")) return Ease::kBezier;
  if (keyframe.has("interp") && !same_word(word, "linear")) {
    warnings.add(keyframe.place(), "interp {} is not linear, step or cubic, and is read as linear",
                 quote(word));
  }
  return Ease::kLinear;
}

Key read_key(const Element& keyframe, Warnings& warnings) {
  keyframe.warn_of_attributes_but({"time", "value", "interp"}, warnings);
  for (const std::string_view needed : {"time", "value"}) {
    if (!keyframe.has(needed))
      warnings.add(keyframe.place(), "a keyframe's missing {} is 0", needed);
  }
  for (const Element& handle : keyframe.children()) {
    if (handle.is_any_of({"handle_left", "handle_right"})) {
      handle.warn_of_attributes_but({"dt", "dv"}, warnings);
    } else {
      handle.warn_unknown(warnings);
    }
  }
  const Element left = keyframe.child("handle_left");
  const Element right = keyframe.child("handle_right");
  return {keyframe.number("time", 0),
          keyframe.number("value", 0),
          read_ease(keyframe, warnings),
          {left.number("dv", 0), right.number("dv", 0), left.number("dt", -0.1F),
           right.number("dt", 0.1F)}};
}

anim::ScalarCurve read_curve(const Element& channel, Warnings& warnings) {
  std::multimap<float, Key> keys;  // Those at one time stay in the order written.
  for (const Element& child : channel.children()) {
    if (child.is("keyframe")) {
      const Key key = read_key(child, warnings);
      keys.emplace(key.time, key);
    } else {
      child.warn_unknown(warnings);
    }
  }
  if (keys.empty()) {
    warnings.add(channel.place(), "a channel with no keyframes holds 0");
    keys.emplace(0, Key());
  }
  anim::ScalarCurve curve;
  for (const auto& [time, key] : keys) {
    curve.times.push_back(time);
    curve.values.push_back(key.value);
    curve.eases.push_back(key.ease);
    curve.handles.push_back(key.handles);
  }
  return curve;
}

std::optional<Channel> read_channel(const Element& channel, Warnings& warnings) {
  channel.warn_of_attributes_but({"target", "property"}, warnings);
  const std::string_view target = channel.text("target");
  if (target.empty()) {
    warnings.add(channel.place(), "a channel with no target is skipped");
    return std::nullopt;
  }
  require(check_name("target", target), channel.place());
  const Result<Keyable> keyed = find_keyable(channel.text("property"));
  if (!keyed) {
    warnings.add(channel.place(), "a channel is skipped: {}", keyed.error().message);
    return std::nullopt;
  }
  return Channel{std::string(target), *keyed, read_curve(channel, warnings), channel.place()};
}

double read_clamped(const Element& element, std::string_view attribute, double absent, double least,
                    double most, Warnings& warnings) {
  const double written = element.exact_number(attribute, absent);
  const double used = std::clamp(written, least, most);
  if (used != written) {
    warnings.add(element.place(), "the {} {} is out of range, and is read as {}", attribute,
                 written, used);
  }
  return used;
}

double read_speed(const Element& element, std::string_view attribute, Warnings& warnings) {
  constexpr double kSlowest = 0.001;
  return read_clamped(element, attribute, 1, kSlowest, limits::kMagnitude, warnings);
}

Range read_range(const Element& clip, const Range& whole, Warnings& warnings) {
  clip.warn_of_attributes_but(
      {"name", "start", "end", "playback_rate", "loop", "reverse", "transition"}, warnings);
  if (clip.number("transition", 0) > 0) {
    warnings.add(clip.place(), "a clip's transition is not carried; play it with that fade");
  }
  Range range{.name = fmt::format("{}::{}", whole.name, clip.text("name")),
              .start = read_clamped(clip, "start", 0, 0, whole.end, warnings),
              .end = read_clamped(clip, "end", whole.end, 0, whole.end, warnings),
              .speed = whole.speed * read_speed(clip, "playback_rate", warnings),
              .looped = clip.flag("loop", false),
              .reversed = clip.flag("reverse", false),
              .place = clip.place()};
  if (range.end < range.start) {
    fail(range.place, "the clip ends at {}, before its start at {}", range.end, range.start);
  }
  return range;
}

Action read_action(const Element& element, Warnings& warnings) {
  element.warn_of_attributes_but({"name", "duration", "loop", "autoplay", "time_scale"}, warnings);
  Action action{.whole = {.name = std::string(element.text("name")),
                          .end = element.exact_number("duration", 1),
                          .speed = read_speed(element, "time_scale", warnings),
                          .looped = element.flag("loop", false),
                          .place = element.place()}};
  require(check_name("action", action.whole.name), element.place());
  if (action.whole.end < 0) fail(element.place(), "the duration {} is negative", action.whole.end);
  for (const Element& child : element.children()) {
    if (child.is("clip")) {
      action.clips.push_back(read_range(child, action.whole, warnings));
    } else if (!child.is("channel")) {
      child.warn_unknown(warnings);
    } else if (std::optional<Channel> channel = read_channel(child, warnings)) {
      action.channels.push_back(std::move(*channel));
    }
  }
  return action;
}

void reverse(anim::ScalarCurve& curve) {
  std::ranges::reverse(curve.times);
  std::ranges::reverse(curve.values);
  std::ranges::reverse(curve.handles);
  for (anim::Handles<float>& handles : curve.handles) {
    handles = {handles.out, handles.in, -handles.out_time, -handles.in_time};
  }
  // An ease belongs to the segment after its key, and the last key has none.
  std::reverse(curve.eases.begin(), curve.eases.end() - 1);
  std::ranges::replace(curve.eases, Ease::kStep, Ease::kStepAtOnce);
}

}  // namespace

std::vector<Keyable> all_keyables() {
  using Kind = Keyable::Kind;
  using Names = std::array<std::string_view, 3>;
  std::vector<Keyable> all{{anim::kVisible, Kind::kVisible}};
  const auto add = [&all](Kind kind, std::span<const std::string_view> names) {
    std::uint8_t axis = 0;
    for (const std::string_view name : names) all.push_back({name, kind, axis++});
  };
  add(Kind::kPosition, Names{"position.x", "position.y", "position.z"});
  add(Kind::kRotation, Names{"rotation.x", "rotation.y", "rotation.z"});
  add(Kind::kScale, Names{"scale.x", "scale.y", "scale.z"});
  add(Kind::kDeform, property_names::kDeform);
  add(Kind::kBaseColor, property_names::kBaseColor);
  add(Kind::kEmissive, property_names::kEmissive);
  add(Kind::kRoughness, property_names::kRoughness);
  add(Kind::kMetallic, property_names::kMetallic);
  return all;
}

std::vector<Action> read_actions(const std::vector<Element>& elements, Warnings& warnings) {
  std::vector<Action> actions;
  std::map<std::string_view, std::size_t> index_of;
  for (const Element& element : elements) {
    const std::string_view name = element.text("name");
    if (!element.is("action")) {
      element.warn_unknown(warnings);
    } else if (name.empty()) {
      warnings.add(element.place(), "an action with no name is skipped");
    } else if (const auto [found, added] = index_of.emplace(name, actions.size()); added) {
      actions.push_back(read_action(element, warnings));
    } else {
      warnings.add(element.place(), "the action {} replaces an earlier one", quote(name));
      actions[found->second] = read_action(element, warnings);
    }
  }
  return actions;
}

anim::ScalarCurve cut_to(const anim::ScalarCurve& curve, const Range& range) {
  // Key times are floats, so a key written at the start lies exactly on it only as a float.
  const auto start = static_cast<float>(range.start);
  const auto end = static_cast<float>(range.end);
  const auto keys_up_to = [&curve](float time) {
    return static_cast<std::size_t>(std::ranges::upper_bound(curve.times, time) -
                                    curve.times.begin());
  };
  const std::size_t first = start <= curve.times.front() ? 0 : keys_up_to(start) - 1;
  const std::size_t last = std::min(keys_up_to(end), curve.times.size() - 1);

  anim::ScalarCurve cut;
  for (std::size_t key = first; key <= last; ++key) {
    const double time = curve.times[key];
    const bool is_final = curve.times[key] == (range.reversed ? start : end);
    const double elapsed = range.reversed ? end - time : time - start;
    cut.times.push_back(static_cast<float>(is_final ? range.duration() : elapsed / range.speed));
    cut.values.push_back(curve.values[key]);
    cut.eases.push_back(curve.eases[key]);
    anim::Handles<float>& handles = cut.handles.emplace_back(curve.handles[key]);
    handles.in_time = static_cast<float>(handles.in_time / range.speed);
    handles.out_time = static_cast<float>(handles.out_time / range.speed);
  }
  if (range.reversed) reverse(cut);
  for (std::size_t key = 1; key < cut.times.size(); ++key) {
    cut.times[key] = std::max(cut.times[key], cut.times[key - 1]);  // Against rounding.
  }
  if (std::ranges::count(cut.eases, Ease::kBezier) == 0) cut.handles.clear();
  if (std::ranges::count(cut.eases, Ease::kLinear) == std::ssize(cut.eases)) cut.eases.clear();
  return cut;
}

}  // namespace posewire::formats::meshcraft
