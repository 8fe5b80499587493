// The C functions that build a clip.
#include <posewire/clip_builder.h>

#include "common/c/axes.h"
#include "common/c/boundary.h"

using namespace posewire;
using namespace posewire::c;

struct pw_clip {
  Axes axes;
  ClipBuilder builder;
};

static_assert(PW_INTERPOLATION_STEP == static_cast<int>(Interpolation::kStep));

namespace {

template <typename Change>
pw_status change(const pw_clip* clip, Change&& apply) noexcept {
  if (clip == nullptr) return null_argument("clip");
  return guarded([&] {
    apply();
    return PW_OK;
  });
}

template <typename Add>
pw_status add_key(const pw_clip* clip, const char* target, const void* value, pw_interpolation next,
                  Add&& add) noexcept {
  if (target == nullptr) return null_argument("the key's target");
  if (value == nullptr) return null_argument("value");
  if (next != PW_INTERPOLATION_LINEAR && next != PW_INTERPOLATION_STEP) {
    return unknown_choice("next", next);
  }
  return change(clip, [&] { add(static_cast<Interpolation>(next)); });
}

}  // namespace

pw_status pw_clip_create(pw_axes axes, pw_clip** clip) {
  if (clip == nullptr) return null_argument("clip");
  *clip = nullptr;
  if (!Axes::is_known(axes)) return unknown_choice("axes", axes);
  return guarded([&] {
    *clip = new pw_clip{Axes(axes)};
    return PW_OK;
  });
}

pw_status pw_clip_destroy(pw_clip* clip) {
  delete clip;
  return PW_OK;
}

pw_status pw_clip_add_translation(pw_clip* clip, const char* joint, double time,
                                  const pw_vec3* value, pw_interpolation next) {
  return add_key(clip, joint, value, next, [&](Interpolation how) {
    clip->builder.translation(joint, time, clip->axes.in(*value), how);
  });
}

pw_status pw_clip_add_rotation(pw_clip* clip, const char* joint, double time, const pw_quat* value,
                               pw_interpolation next) {
  return add_key(clip, joint, value, next, [&](Interpolation how) {
    clip->builder.rotation(joint, time, clip->axes.in(*value), how);
  });
}

pw_status pw_clip_add_scale(pw_clip* clip, const char* joint, double time, const pw_vec3* value,
                            pw_interpolation next) {
  return add_key(clip, joint, value, next, [&](Interpolation how) {
    clip->builder.scale(joint, time, clip->axes.scale_in(*value), how);
  });
}

pw_status pw_clip_add_property(pw_clip* clip, const char* target, const char* name, double time,
                               float value, pw_interpolation next) {
  if (name == nullptr) return null_argument("name");
  return add_key(clip, target, &value, next, [&](Interpolation how) {
    clip->builder.property(target, name, time, value, how);
  });
}

pw_status pw_clip_add_marker(pw_clip* clip, const char* name, double time, const char* value) {
  if (name == nullptr) return null_argument("name");
  return change(clip, [&] { clip->builder.marker(name, time, std::string(text_in(value))); });
}

pw_status pw_clip_set_duration(pw_clip* clip, double seconds) {
  return change(clip, [&] { clip->builder.duration(seconds); });
}

pw_status pw_clip_set_looped(pw_clip* clip, pw_bool looped) {
  return change(clip, [&] { clip->builder.looped(looped != 0); });
}

pw_status pw_clip_set_priority(pw_clip* clip, pw_priority priority) {
  if (priority < PW_PRIORITY_CORE || priority > PW_PRIORITY_ACTION4) {
    return unknown_choice("priority", priority);
  }
  return change(clip, [&] { clip->builder.priority(static_cast<Priority>(priority)); });
}

pw_status pw_clip_build(const pw_clip* clip, uint8_t* out, uint32_t capacity, uint32_t* count) {
  if (clip == nullptr) return null_argument("clip");
  return guarded([&] {
    const Result<std::vector<std::uint8_t>> bytes = clip->builder.build();
    return bytes ? buffer(out, capacity, count).copy(*bytes) : fail(bytes.error());
  });
}
