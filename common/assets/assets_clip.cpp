#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "common/assets/assets.h"
#include "common/assets/assets_message.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "posewire/v1/assets.pb.h"

namespace posewire::wire {
namespace {

using anim::Ease;
using Message = v1::ClipAsset;
using Steps = google::protobuf::RepeatedField<std::int32_t>;

constexpr std::size_t kTimelines = 9 * limits::kJoints + limits::kProperties;

// The floats that make up a key or its handles, as integers.
template <typename Value>
using Words = std::array<std::uint32_t, sizeof(Value) / sizeof(float)>;

static_assert(offsetof(glm::quat, w) == 3 * sizeof(float), "the schema's order is x y z w");

template <typename Value>
void write_steps(std::span<const Value> values, const Value& start, Steps& out) {
  auto before = std::bit_cast<Words<Value>>(start);
  for (const Value& value : values) {
    const auto words = std::bit_cast<Words<Value>>(value);
    for (std::size_t word = 0; word < words.size(); ++word) {
      out.Add(static_cast<std::int32_t>(words[word] - before[word]));
    }
    before = words;
  }
}

template <typename Value>
bool read_steps(const Steps& steps, std::size_t count, const Value& start,
                std::vector<Value>& out) {
  auto words = std::bit_cast<Words<Value>>(start);
  if (static_cast<std::size_t>(steps.size()) != count * words.size()) return false;
  out.reserve(count);
  for (int next = 0; next < steps.size();) {
    for (std::uint32_t& word : words) word += static_cast<std::uint32_t>(steps[next++]);
    out.push_back(std::bit_cast<Value>(words));
  }
  return true;
}

template <typename Value>
anim::Handles<Value> flat_handles() {
  return std::bit_cast<anim::Handles<Value>>(Words<anim::Handles<Value>>{});
}

template <typename Value>
bool uses_handles(const anim::Curve<Value>& curve) {
  return std::ranges::any_of(
      curve.eases, [](Ease ease) { return ease == Ease::kHermite || ease == Ease::kBezier; });
}

template <typename Value>
bool is_constant(const anim::Curve<Value>& curve) {
  const auto is_first = [&](const Value& value) { return value == curve.values[0]; };
  const auto is_flat = [zero = flat_handles<Value>().in](const anim::Handles<Value>& handles) {
    return handles.in == zero && handles.out == zero;
  };
  return std::ranges::all_of(curve.values, is_first) &&
         (!uses_handles(curve) || std::ranges::all_of(curve.handles, is_flat));
}

std::string packed(const std::vector<Ease>& eases) {
  std::string bytes;
  for (const Ease ease : eases) bytes.push_back(static_cast<char>(ease));
  if (bytes.empty() || bytes.find_first_not_of(bytes[0]) != std::string::npos) return bytes;
  return eases[0] == Ease::kLinear ? "" : bytes.substr(0, 1);
}

class ClipWriter {
 public:
  explicit ClipWriter(Message& message) : message_(message) {}

  void add(const anim::JointCurves& curves) {
    Message::Joint& out = *message_.add_joints();
    out.set_name(curves.joint);
    out.set_keyed_from(curves.keyed_from);
    using Joint = Message::Joint;
    write_axes(curves.translation, 0, out,
               {&Joint::mutable_translation_x, &Joint::mutable_translation_y,
                &Joint::mutable_translation_z});
    write_axes(curves.scale, 1, out,
               {&Joint::mutable_scale_x, &Joint::mutable_scale_y, &Joint::mutable_scale_z});
    if (const auto* keys = std::get_if<anim::QuatCurve>(&curves.rotation)) {
      write(*keys, kNoRotation, *out.mutable_quaternion());
    } else if (const auto* euler = std::get_if<anim::EulerCurve>(&curves.rotation)) {
      out.set_euler_order(std::string(text_of(euler->order)));
      write_axes(euler->angles, 0, out,
                 {&Joint::mutable_angle_x, &Joint::mutable_angle_y, &Joint::mutable_angle_z});
    }
  }

  void add(const anim::PropertyCurve& keyed) {
    Message::Property& out = *message_.add_properties();
    out.set_target(keyed.target);
    out.set_name(keyed.property);
    write(keyed.curve, 0.0F, *out.mutable_curve());
  }

 private:
  using Field = Message::Curve* (Message::Joint::*)();

  void write_axes(const std::array<anim::ScalarCurve, 3>& axes, float start, Message::Joint& out,
                  const std::array<Field, 3>& fields) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (!axes[axis].empty()) write(axes[axis], start, *(out.*fields[axis])());
    }
  }

  template <typename Value>
  void write(const anim::Curve<Value>& curve, const Value& start, Message::Curve& out) {
    const std::span values(curve.values);
    if (is_constant(curve)) return write_steps(values.first(1), start, *out.mutable_steps());
    out.set_timeline(timeline_of(curve.times));
    write_steps(values, start, *out.mutable_steps());
    out.set_eases(packed(curve.eases));
    if (uses_handles(curve)) {
      write_steps(std::span(curve.handles), flat_handles<Value>(), *out.mutable_handle_steps());
    }
  }

  std::uint32_t timeline_of(const std::vector<float>& times) {
    const auto next = static_cast<std::uint32_t>(timelines_.size() + 1);
    const auto [found, is_new] = timelines_.try_emplace(times, next);
    if (is_new) write_steps(std::span(times), 0.0F, *message_.add_timelines()->mutable_steps());
    return found->second;
  }

  Message& message_;
  std::map<std::vector<float>, std::uint32_t> timelines_;
};

// Checks only that the lists fit together. What is in them is for anim::validate.
class ClipReader {
 public:
  explicit ClipReader(const Message& message) : timelines_{{0.0F}} {
    for (const Message::Timeline& timeline : message.timelines()) {
      read_steps(timeline.steps(), static_cast<std::size_t>(timeline.steps_size()), 0.0F,
                 timelines_.emplace_back());
    }
  }

  template <typename Value>
  bool read(const Message::Curve& message, const Value& start, anim::Curve<Value>& out) const {
    if (message.timeline() >= timelines_.size()) return false;
    const std::vector<float>& times = timelines_[message.timeline()];
    if (times.empty() || !read_steps(message.steps(), times.size(), start, out.values))
      return false;
    out.times = times;
    for (const std::uint8_t ease : bytes_of(message.eases())) {
      if (ease > static_cast<std::uint8_t>(Ease::kBounceInOut)) return false;
      out.eases.push_back(static_cast<Ease>(ease));
    }
    if (out.eases.size() == 1) out.eases.resize(times.size(), Ease{out.eases[0]});
    return message.handle_steps().empty() ||
           read_steps(message.handle_steps(), times.size(), flat_handles<Value>(), out.handles);
  }

  bool read(const Message::Joint& message, anim::JointCurves& out) const {
    out.joint = message.name();
    out.keyed_from = message.keyed_from();
    return read_axes({&message.translation_x(), &message.translation_y(), &message.translation_z()},
                     0, out.translation) &&
           read_axes({&message.scale_x(), &message.scale_y(), &message.scale_z()}, 1, out.scale) &&
           read_rotation(message, out.rotation);
  }

 private:
  bool read_axes(const std::array<const Message::Curve*, 3>& messages, float start,
                 std::array<anim::ScalarCurve, 3>& out) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const bool present = messages[axis] != &Message::Curve::default_instance();
      if (present && !read(*messages[axis], start, out[axis])) return false;
    }
    return true;
  }

  bool read_rotation(const Message::Joint& message, anim::RotationCurve& out) const {
    const ByteView order = bytes_of(message.euler_order());
    if (order.empty()) {
      return !message.has_quaternion() ||
             read(message.quaternion(), kNoRotation, out.emplace<anim::QuatCurve>());
    }
    if (order.size() != 3 || message.has_quaternion()) return false;
    auto& euler = out.emplace<anim::EulerCurve>();
    std::ranges::copy(order, euler.order.begin());
    return read_axes({&message.angle_x(), &message.angle_y(), &message.angle_z()}, 0, euler.angles);
  }

  std::vector<std::vector<float>> timelines_;  // The first is that of every constant.
};

}  // namespace

Bytes encode(const anim::Clip& clip) {
  Message message;
  message.set_version(kAssetVersion);
  message.set_duration(clip.duration);
  message.set_looped(clip.looped);
  message.set_root_joint(clip.root_joint);
  message.set_always_retarget(clip.always_retarget);
  message.set_priority(static_cast<v1::Priority>(clip.priority));
  for (const Marker& marker : clip.markers) {
    v1::Marker& out = *message.add_markers();
    out.set_name(marker.name);
    out.set_time(marker.time);
    out.set_value(marker.value);
  }
  ClipWriter writer(message);
  for (const anim::JointCurves& curves : clip.joints) writer.add(curves);
  for (const anim::PropertyCurve& keyed : clip.properties) writer.add(keyed);
  return serialize_asset(message);
}

Result<anim::Clip> decode_clip(ByteView bytes) {
  Message message;
  const Status parsed =
      parse_asset(bytes,
                  {{Message::kJointsFieldNumber, "joints", limits::kJoints},
                   {Message::kPropertiesFieldNumber, "properties", limits::kProperties},
                   {Message::kTimelinesFieldNumber, "timelines", kTimelines},
                   {Message::kMarkersFieldNumber, "markers", limits::kMarkers}},
                  "clip", message);
  if (!parsed) return parsed.error();
  if (!v1::Priority_IsValid(message.priority())) return invalid("the priority is unknown");

  anim::Clip clip{.duration = message.duration(),
                  .looped = message.looped(),
                  .priority = static_cast<Priority>(message.priority()),
                  .root_joint = message.root_joint(),
                  .always_retarget = message.always_retarget()};
  for (const v1::Marker& marker : message.markers()) {
    clip.markers.push_back({marker.name(), marker.time(), marker.value()});
  }
  const ClipReader reader(message);
  clip.joints.reserve(static_cast<std::size_t>(message.joints_size()));
  for (const Message::Joint& joint : message.joints()) {
    if (!reader.read(joint, clip.joints.emplace_back())) {
      return invalid("joint {}: a curve is malformed", quote(joint.name()));
    }
  }
  for (const Message::Property& property : message.properties()) {
    clip.properties.push_back({property.target(), property.name()});
    if (!reader.read(property.curve(), 0.0F, clip.properties.back().curve)) {
      return invalid("{} of {}: the curve is malformed", quote(property.name()),
                     quote(property.target()));
    }
  }
  if (const Status valid = anim::validate(clip); !valid) return valid.error();
  return clip;
}

}  // namespace posewire::wire
