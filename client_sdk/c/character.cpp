// The C functions that read a character.
#include <ranges>
#include "client_sdk/c/client.h"
#include "common/base/text.h"
#include "common/c/readouts.h"

using namespace posewire;
using namespace posewire::c;

namespace {

template <typename Body>
pw_status with_character(pw_client* client, pw_character handle, Body&& body) noexcept {
  return with_client(client, [&]() -> pw_status {
    const std::optional<Character> character = client->handles.find(handle);
    if (character) return body(*character);
    return fail(PW_STALE_HANDLE, "the handle's character is not in this client's sight");
  });
}

pw_joint convert(const JointInfo& joint, const Axes& axes) {
  const JointBox box = joint.box.value_or(JointBox());
  return {.name = text_out(joint.name),
          .parent = joint.parent,
          .rest = axes.out(joint.rest),
          .c0 = axes.out(joint.c0),
          .c1 = axes.out(joint.c1),
          .has_box = joint.box.has_value(),
          .box_size = axes.size_out(box.size),
          .box_offset = axes.out(box.offset),
          .box_red = box.color[0],
          .box_green = box.color[1],
          .box_blue = box.color[2],
          .box_alpha = box.color[3]};
}

}  // namespace

pw_status pw_client_get_characters(pw_client* client, pw_character* out, uint32_t capacity,
                                   uint32_t* count) {
  return with_client(client, [&] {
    return buffer(out, capacity, count).fill(client->sdk.characters(), [&](const Character& shown) {
      return client->handles.handle_of(shown);
    });
  });
}

pw_status pw_client_find_character(pw_client* client, const char* name, pw_character* character) {
  if (character == nullptr) return null_argument("character");
  *character = {};
  if (name == nullptr) return null_argument("name");
  return with_client(client, [&]() -> pw_status {
    const std::optional<Character> found = client->sdk.find(name);
    // Quoting the name would allocate, and a game may ask in every frame.
    if (!found) return fail(PW_NOT_FOUND, "no character of that name is in sight");
    *character = client->handles.handle_of(*found);
    return PW_OK;
  });
}

pw_status pw_character_get_info(pw_client* client, pw_character character, pw_character_info* info,
                                uint32_t size) {
  return with_character(client, character, [&](const Character& found) {
    const pw_character_info value{
        .name = text_out(found.name()),
        .rig = text_out(found.rig()),
        .time = found.time(),
        .root = client->axes.out(found.root()),
        .root_motion = client->axes.out(found.root_motion()),
        .joint_count = static_cast<std::uint32_t>(found.joints().size()),
        .property_count = static_cast<std::uint32_t>(found.properties().size()),
        .owned = found.owned(),
        .starved = found.starved()};
    return write_sized(value, info, size);
  });
}

pw_status pw_character_get_joints(pw_client* client, pw_character character, pw_joint* out,
                                  uint32_t capacity, uint32_t* count) {
  return with_character(client, character, [&](const Character& found) {
    return buffer(out, capacity, count).fill(found.joints(), [&](const JointInfo& joint) {
      return convert(joint, client->axes);
    });
  });
}

pw_status pw_character_find_joint(pw_client* client, pw_character character, const char* name,
                                  uint32_t* index) {
  if (name == nullptr) return null_argument("name");
  if (index == nullptr) return null_argument("index");
  return with_character(client, character, [&](const Character& found) -> pw_status {
    const std::optional<std::size_t> joint = found.find_joint(name);
    if (!joint)
      return fail(PW_NOT_FOUND, "rig {} has no joint {}", quote(found.rig()), quote(name));
    *index = static_cast<std::uint32_t>(*joint);
    return PW_OK;
  });
}

pw_status pw_character_get_local_pose(pw_client* client, pw_character character, pw_transform* out,
                                      uint32_t capacity, uint32_t* count) {
  return with_character(client, character, [&](const Character& found) {
    const Buffer<pw_transform> pose = buffer(out, capacity, count);
    // In WebAssembly, converting each joint to the axes that it has already is a fifth of a frame.
    if (client->axes.is_gltf()) return pose.copy(found.local_pose());
    return pose.fill(found.local_pose(),
                     [&](const Transform& joint) { return client->axes.out(joint); });
  });
}

pw_status pw_character_get_world_pose(pw_client* client, pw_character character,
                                      pw_world_transform* out, uint32_t capacity, uint32_t* count) {
  return with_character(client, character, [&](const Character& found) {
    return buffer(out, capacity, count).fill(found.world_pose(), [&](const WorldTransform& joint) {
      return client->axes.out(joint);
    });
  });
}

pw_status pw_character_get_properties(pw_client* client, pw_character character, pw_property* out,
                                      uint32_t capacity, uint32_t* count) {
  return with_character(client, character, [&](const Character& found) {
    const std::span<const PropertyInfo> properties = found.properties();
    const std::span<const float> values = found.property_values();
    return buffer(out, capacity, count).generate(properties.size(), [&](std::size_t index) {
      return pw_property{text_out(properties[index].target), text_out(properties[index].name),
                         values[index]};
    });
  });
}

pw_status pw_character_get_tracks(pw_client* client, pw_character character, pw_track* out,
                                  uint32_t capacity, uint32_t* count) {
  return with_character(client, character, [&](const Character& found) {
    return buffer(out, capacity, count).fill(found.tracks(), track_out);
  });
}

pw_status pw_character_get_state(pw_client* client, pw_character character, const char* track,
                                 const char** state) {
  if (track == nullptr) return null_argument("track");
  if (state == nullptr) return null_argument("state");
  return with_character(client, character, [&](const Character& found) -> pw_status {
    // The latest play of that name, since an earlier one may be fading out.
    for (const TrackState& each : std::views::reverse(found.tracks())) {
      if (each.track != track || each.state.empty()) continue;
      *state = text_out(each.state);
      return PW_OK;
    }
    return fail(PW_NOT_FOUND, "no machine has that track");
  });
}

pw_status pw_character_get_parameter(pw_client* client, pw_character character, const char* name,
                                     float* value) {
  if (name == nullptr) return null_argument("name");
  if (value == nullptr) return null_argument("value");
  return with_character(client, character, [&](const Character& found) -> pw_status {
    *value = found.parameter(name);
    return PW_OK;
  });
}

pw_status pw_character_get_root_turn(pw_client* client, pw_character character, pw_quat* turn) {
  if (turn == nullptr) return null_argument("turn");
  return with_character(client, character, [&](const Character& found) -> pw_status {
    *turn = turn_out(found.root_turn(), client->axes);
    return PW_OK;
  });
}

pw_status pw_character_get_attachment(pw_client* client, pw_character character,
                                      pw_attachment* attachment, uint32_t size) {
  return with_character(client, character, [&](const Character& found) {
    const auto [parent, joint, offset] = found.attachment().value_or(Character::Attachment{});
    return write_sized(pw_attachment{text_out(parent), client->axes.out(offset), joint}, attachment,
                       size);
  });
}

pw_status pw_character_get_time_scale(pw_client* client, pw_character character, float* scale) {
  if (scale == nullptr) return null_argument("scale");
  return with_character(client, character, [&](const Character& found) -> pw_status {
    *scale = found.time_scale();
    return PW_OK;
  });
}
