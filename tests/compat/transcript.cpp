#include "tests/compat/transcript.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <sstream>

namespace posewire::compat {
namespace {

template <typename Vector>
std::string xyz(const Vector& v) {
  return fmt::format("{} {} {}", words(v.x), words(v.y), words(v.z));
}

template <typename Vector>
std::string trs(const Vector& translation, const Quat& q, const Vec3& scale) {
  const float sign = q.w < 0 ? -1 : 1;
  std::string text = fmt::format("t {} r {} {}", xyz(translation),
                                 xyz(Vec3{sign * q.x, sign * q.y, sign * q.z}), words(sign * q.w));
  // Most joints have no scale, and leaving it out keeps the fixtures small.
  if (xyz(scale) != "1 1 1") text += " s " + xyz(scale);
  return text;
}

std::optional<double> number_in(const std::string& word) {
  char* stop = nullptr;
  const double number = std::strtod(word.c_str(), &stop);  // Not every libc++ has from_chars.
  return stop == word.c_str() + word.size() ? std::optional(number) : std::nullopt;
}

// With any scale that was left out put back, since rounding may decide whether it is.
Lines split_words(const std::string& line) {
  std::istringstream text(line);
  Lines split(std::istream_iterator<std::string>(text), {});
  const bool ends_in_rotation = split.size() >= 5 && split[split.size() - 5] == "r";
  if (ends_in_rotation) split.insert(split.end(), {"s", "1", "1", "1"});
  return split;
}

bool lines_agree(const std::string& first, const std::string& second, double tolerance) {
  const auto words_agree = [&](const std::string& a, const std::string& b) {
    const std::optional<double> x = number_in(a);
    const std::optional<double> y = number_in(b);
    return x && y ? std::abs(*x - *y) <= tolerance : a == b;
  };
  return std::ranges::equal(split_words(first), split_words(second), words_agree);
}

}  // namespace

std::string words(double number) {
  return fmt::format("{}", std::round(number * 1e6) / 1e6 + 0.0);  // Adding 0 turns -0 into 0.
}

std::string words(const Transform& transform) {
  return trs(transform.translation, transform.rotation, transform.scale);
}

std::string words(const WorldTransform& transform) {
  return trs(transform.position, transform.rotation, transform.scale);
}

std::string words(const Event& event) {
  return fmt::format("event {} {} {} '{}' '{}' '{}'", words(event.time), event.character,
                     name_of(event.kind), event.track, event.name, event.value);
}

std::string words(const TrackState& track) {
  return fmt::format("  track {} {} time {} of {} speed {} weight {} priority {}{}{}{}",
                     track.track, track.clip, words(track.time), words(track.duration),
                     words(track.speed), words(track.weight), static_cast<int>(track.priority),
                     track.looped ? " looped" : "", track.additive ? " additive" : "",
                     track.playing ? "" : " stopping");
}

void transcribe(std::string_view character, const Snapshot& snapshot, Lines& out) {
  out.push_back(fmt::format("{} at {} {}", character, words(snapshot.time), words(snapshot.root)));
  for (const TrackState& track : snapshot.tracks) out.push_back(words(track));
  for (const Snapshot::Joint& joint : snapshot.joints) {
    out.push_back(fmt::format("  {} {}", joint.name, words(joint.local)));
  }
  for (const Snapshot::Property& property : snapshot.properties) {
    out.push_back(fmt::format("  {}.{} {}", property.target, property.name, words(property.value)));
  }
}

std::string first_difference(const Lines& released, const Lines& today, double tolerance) {
  const auto [then, now] = std::ranges::mismatch(
      released, today,
      [&](const std::string& a, const std::string& b) { return lines_agree(a, b, tolerance); });
  if (then == released.end() && now == today.end()) return {};
  return fmt::format("line {}\n  released: {}\n  today:    {}", then - released.begin() + 1,
                     then == released.end() ? "(the end)" : *then,
                     now == today.end() ? "(the end)" : *now);
}

}  // namespace posewire::compat
