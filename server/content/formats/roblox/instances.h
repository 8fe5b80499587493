// The tree of instances that every kind of Roblox file holds, cut down to what animation needs.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/base/math.h"
#include "server/content/formats/diagnostics.h"

namespace posewire::formats::roblox {

// A compressed file can describe an instance in less than a byte, so its size is no bound.
inline constexpr std::size_t kMostInstances = 1'000'000;

// The Roblox classes that matter here. Those that behave alike share a kind.
enum class Kind : std::uint8_t {
  kOther,
  kModel,
  kFolder,
  kModuleScript,
  kPart,
  kAttachment,
  kBone,
  kFaceControls,
  kMotor,
  kAnimationConstraint,
  kWeld,
  kWeldConstraint,
  kRigidConstraint,
  kKeyframeSequence,  // This and the kinds after it make up clips.
  kKeyframe,
  kKeyframeMarker,
  kPose,
  kNumberPose,
  kCurveAnimation,
  kVector3Curve,
  kEulerRotationCurve,
  kRotationCurve,
  kFloatCurve,
  kMarkerCurve,
};

struct Class {
  std::string_view name;
  Kind kind;
};

const Class& find_class(std::string_view name);

// The properties that matter here. kEnd0 and kEnd1 are a joint's two parts or attachments.
enum class Field : std::uint8_t {
  kName,
  kSource,
  kCFrame,
  kSize,
  kColor,
  kTransparency,
  kEnabled,
  kState,
  kEnd0,
  kEnd1,
  kC0,
  kC1,
  kIsKinematic,
  kLinearStrength,
  kLinearDamping,
  kAngularStrength,
  kAngularDamping,
  kMaxForce,
  kMaxTorque,
  kLoop,
  kPriority,
  kTime,
  kWeight,
  kEasingStyle,
  kEasingDirection,
  kValue,
  kRotationOrder,
  kValuesAndTimes,
};

enum class Id : std::uint32_t { kNone = std::numeric_limits<std::uint32_t>::max() };

// A property's value. A colour is a vector of sRGB from 0 to 1, and text may be any bytes.
using Value = std::variant<bool, double, std::string, glm::vec3, Rigid, Id>;
enum class Type : std::uint8_t { kBool, kNumber, kText, kVector, kCFrame, kReference };

struct Property {
  std::string_view name;
  Field field;
  Type type;
  std::uint32_t kinds;  // A bit for each Kind that has it.
};

// Null for a property that is not read. Warns if it may be a misspelling that changes a clip.
const Property* find_property(const Class& owner, std::string_view name, const Place& place,
                              Warnings& warnings);

// A CFrame from its position and its matrix by rows. Forgives the drift that saved matrices have.
Result<Rigid> make_cframe(const glm::vec3& position, std::span<const float, 9> rows);

class Instance {
 public:
  Instance(const Class& type, std::size_t line) : class_(&type), line_(line) {}

  const Class& type() const { return *class_; }
  Kind kind() const { return class_->kind; }
  Id parent() const { return parent_; }
  std::span<const Id> children() const { return children_; }

  std::string_view name() const { return text(Field::kName, class_->name); }
  Place place() const;  // Its line, or else its class and name.

  // A bad value in a clip fails here. Elsewhere it fails when it is read, because scenery that no
  // rig uses should not spoil a whole place. `line` is the value's own, or 0.
  void set(const Property& property, Result<Value> value, std::size_t line = 0);

  template <typename T>
  T get(Field field, const T& absent) const {
    const Value* value = find(field);
    return value == nullptr ? absent : std::get<T>(*value);
  }
  std::string_view text(Field field, std::string_view absent = {}) const;

 private:
  friend class Tree;
  using Fault = std::shared_ptr<const ImportFailure>;

  const Value* find(Field field) const;

  const Class* class_;
  std::size_t line_;
  Id parent_ = Id::kNone;
  std::vector<Id> children_;
  std::vector<std::pair<Field, Value>> values_;
  std::vector<std::pair<Field, Fault>> faults_;
};

class Tree {
 public:
  // `line` is 0 in a binary file.
  Id add(const Class& type, std::size_t line);
  // Once for each instance. A `parent` of kNone is the top level.
  void attach(Id child, Id parent);

  std::size_t size() const { return instances_.size(); }
  Instance& operator[](Id id) { return instances_[static_cast<std::size_t>(id)]; }
  const Instance& operator[](Id id) const { return instances_[static_cast<std::size_t>(id)]; }

  // Every instance, depth first. Fails on a cycle, and on nesting past the limit.
  std::vector<Id> in_order() const;

  // The first child of this kind and name, or null.
  const Instance* find_child(const Instance& parent, Kind kind, std::string_view name) const;

 private:
  std::vector<Instance> instances_;
  std::vector<Id> top_level_;
};

}  // namespace posewire::formats::roblox
