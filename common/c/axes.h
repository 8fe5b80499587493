#pragma once

#include <posewire.h>
#include <posewire/types.h>

namespace posewire::c {

// Converts between glTF's space and an engine's. Each engine's is one reflection and a change of
// unit away, so the same shuffle serves in both directions.
class Axes {
 public:
  static constexpr bool is_known(pw_axes axes) {
    return axes >= PW_AXES_GLTF && axes <= PW_AXES_UNREAL;
  }
  explicit Axes(pw_axes axes) : axes_(axes) {}

  bool is_gltf() const { return axes_ == PW_AXES_GLTF; }
  float units_per_metre() const { return axes_ == PW_AXES_UNREAL ? 100.0F : 1.0F; }

  pw_vec3 out(const Vec3& vector) const {
    return times(reflect<pw_vec3>(vector), units_per_metre());
  }
  pw_position out(const Position& position) const {
    return times(reflect<pw_position>(position), units_per_metre());
  }
  pw_quat out(const Quat& rotation) const { return reflect_rotation<pw_quat>(rotation); }
  pw_vec3 size_out(const Vec3& size) const {
    return times(reorder<pw_vec3>(size), units_per_metre());
  }
  pw_transform out(const Transform& transform) const {
    return {out(transform.translation), out(transform.rotation), reorder<pw_vec3>(transform.scale)};
  }
  pw_world_transform out(const WorldTransform& transform) const {
    return {out(transform.position), out(transform.rotation), reorder<pw_vec3>(transform.scale)};
  }
  template <typename Number>
  Number length_out(Number length) const {
    return length * units_per_metre();
  }
  template <typename Number>
  Number length_squared_out(Number value) const {
    return length_out(length_out(value));
  }
  pw_vec3 angular_out(const Vec3& impulse) const {
    return times(reflect_axis<pw_vec3>(impulse), length_squared_out(1.0F));
  }

  Vec3 in(const pw_vec3& vector) const { return in_metres(reflect<Vec3>(vector)); }
  Position in(const pw_position& position) const { return in_metres(reflect<Position>(position)); }
  Quat in(const pw_quat& rotation) const { return reflect_rotation<Quat>(rotation); }
  Vec3 size_in(const pw_vec3& size) const { return in_metres(reorder<Vec3>(size)); }
  Vec3 scale_in(const pw_vec3& scale) const { return reorder<Vec3>(scale); }
  template <typename Number>
  Number length_in(Number length) const {
    return length / units_per_metre();
  }
  template <typename Number>
  Number length_squared_in(Number value) const {
    return value / (units_per_metre() * units_per_metre());
  }
  // An angular impulse is an axis, and has length squared in its unit.
  Vec3 angular_in(const pw_vec3& impulse) const {
    return in_metres(in_metres(reflect_axis<Vec3>(impulse)));
  }

 private:
  template <typename To, typename From>
  To reorder(const From& v) const {
    return axes_ == PW_AXES_UNREAL ? To{v.x, v.z, v.y} : To{v.x, v.y, v.z};
  }
  template <typename To, typename From>
  To reflect(const From& v) const {
    return axes_ == PW_AXES_UNITY ? To{-v.x, v.y, v.z} : reorder<To>(v);
  }
  // A mirror reverses the sense of a turn.
  template <typename To, typename From>
  To reflect_axis(const From& v) const {
    return times(reflect<To>(v), axes_ == PW_AXES_GLTF ? 1.0F : -1.0F);
  }
  template <typename To, typename From>
  To reflect_rotation(const From& q) const {
    const auto axis = reflect_axis<Vec3>(q);
    return {axis.x, axis.y, axis.z, q.w};
  }
  template <typename Vector>
  static Vector times(const Vector& v, float factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
  }
  template <typename Vector>
  Vector in_metres(const Vector& v) const {
    return {v.x / units_per_metre(), v.y / units_per_metre(), v.z / units_per_metre()};
  }

  pw_axes axes_;
};

}  // namespace posewire::c
