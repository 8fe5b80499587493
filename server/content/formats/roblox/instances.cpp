#include "server/content/formats/roblox/instances.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

using enum Kind;

constexpr Class kOtherClass{"Instance", kOther};

constexpr auto kClasses = std::to_array<Class>({
    {"Pose", kPose},
    {"Keyframe", kKeyframe},
    {"KeyframeMarker", kKeyframeMarker},
    {"KeyframeSequence", kKeyframeSequence},
    {"NumberPose", kNumberPose},
    {"CurveAnimation", kCurveAnimation},
    {"Vector3Curve", kVector3Curve},
    {"EulerRotationCurve", kEulerRotationCurve},
    {"RotationCurve", kRotationCurve},
    {"FloatCurve", kFloatCurve},
    {"MarkerCurve", kMarkerCurve},
    {"Model", kModel},
    {"Actor", kModel},
    {"Tool", kModel},
    {"Folder", kFolder},
    {"ModuleScript", kModuleScript},
    {"Part", kPart},
    {"MeshPart", kPart},
    {"WedgePart", kPart},
    {"CornerWedgePart", kPart},
    {"TrussPart", kPart},
    {"UnionOperation", kPart},
    {"IntersectOperation", kPart},
    {"Seat", kPart},
    {"VehicleSeat", kPart},
    {"SpawnLocation", kPart},
    {"Attachment", kAttachment},
    {"Bone", kBone},
    {"FaceControls", kFaceControls},
    {"Motor6D", kMotor},
    {"Motor", kMotor},
    {"AnimationConstraint", kAnimationConstraint},
    {"Weld", kWeld},
    {"ManualWeld", kWeld},
    {"Snap", kWeld},
    {"Glue", kWeld},
    {"WeldConstraint", kWeldConstraint},
    {"RigidConstraint", kRigidConstraint},
    // Editors and games keep these inside clips, so they are no cause for a warning there.
    {"AnimationRigData", kOther},
    {"Animation", kOther},
    {"Configuration", kOther},
    {"Script", kOther},
    {"LocalScript", kOther},
    {"BoolValue", kOther},
    {"CFrameValue", kOther},
    {"Color3Value", kOther},
    {"IntValue", kOther},
    {"NumberValue", kOther},
    {"ObjectValue", kOther},
    {"StringValue", kOther},
    {"Vector3Value", kOther},
});

template <typename... Kinds>
constexpr std::uint32_t on(Kinds... kinds) {
  return ((1U << static_cast<unsigned>(kinds)) | ...);
}

constexpr std::uint32_t kClips = on(kKeyframeSequence, kCurveAnimation);
constexpr std::uint32_t kPoses = on(kPose, kNumberPose);
constexpr std::uint32_t kPartJoints = on(kMotor, kWeld, kWeldConstraint);
constexpr std::uint32_t kAttachmentJoints = on(kAnimationConstraint, kRigidConstraint);

constexpr auto kProperties = std::to_array<Property>({
    {"Name", Field::kName, Type::kText, ~on(kOther)},
    {"CFrame", Field::kCFrame, Type::kCFrame, on(kPose, kPart, kAttachment, kBone)},
    {"Weight", Field::kWeight, Type::kNumber, kPoses},
    {"EasingStyle", Field::kEasingStyle, Type::kNumber, kPoses},
    {"EasingDirection", Field::kEasingDirection, Type::kNumber, kPoses},
    {"Time", Field::kTime, Type::kNumber, on(kKeyframe)},
    {"Value", Field::kValue, Type::kNumber, on(kNumberPose)},
    {"Value", Field::kValue, Type::kText, on(kKeyframeMarker)},
    {"Loop", Field::kLoop, Type::kBool, kClips},
    {"Priority", Field::kPriority, Type::kNumber, kClips},
    {"RotationOrder", Field::kRotationOrder, Type::kNumber, on(kEulerRotationCurve)},
    {"ValuesAndTimes", Field::kValuesAndTimes, Type::kText,
     on(kFloatCurve, kRotationCurve, kMarkerCurve)},
    {"Source", Field::kSource, Type::kText, on(kModuleScript)},
    {"size", Field::kSize, Type::kVector, on(kPart)},
    {"Color3uint8", Field::kColor, Type::kVector, on(kPart)},
    {"Transparency", Field::kTransparency, Type::kNumber, on(kPart)},
    {"Enabled", Field::kEnabled, Type::kBool, kPartJoints | kAttachmentJoints},
    {"State", Field::kState, Type::kNumber, on(kWeldConstraint)},
    {"Part0", Field::kEnd0, Type::kReference, kPartJoints},
    {"Part1", Field::kEnd1, Type::kReference, kPartJoints},
    {"Part0Internal", Field::kEnd0, Type::kReference, on(kWeldConstraint)},
    {"Part1Internal", Field::kEnd1, Type::kReference, on(kWeldConstraint)},
    {"Attachment0", Field::kEnd0, Type::kReference, kAttachmentJoints},
    {"Attachment1", Field::kEnd1, Type::kReference, kAttachmentJoints},
    {"C0", Field::kC0, Type::kCFrame, on(kMotor, kWeld)},
    {"C1", Field::kC1, Type::kCFrame, on(kMotor, kWeld)},
    {"IsKinematic", Field::kIsKinematic, Type::kBool, on(kAnimationConstraint)},
    {"LinearStrength", Field::kLinearStrength, Type::kNumber, on(kAnimationConstraint)},
    {"LinearDamping", Field::kLinearDamping, Type::kNumber, on(kAnimationConstraint)},
    {"AngularStrength", Field::kAngularStrength, Type::kNumber, on(kAnimationConstraint)},
    {"AngularDamping", Field::kAngularDamping, Type::kNumber, on(kAnimationConstraint)},
    {"MaxForce", Field::kMaxForce, Type::kNumber, on(kAnimationConstraint)},
    {"MaxTorque", Field::kMaxTorque, Type::kNumber, on(kAnimationConstraint)},
});

// What Studio saves on the instances of a clip that has no bearing on its motion.
constexpr auto kBookkeeping =
    std::to_array<std::string_view>({"MaskWeight", "AttributesSerialize", "Tags", "SourceAssetId",
                                     "Capabilities", "DefinesCapabilities", "HistoryId", "UniqueId",
                                     "Archivable", "AuthoredHipHeight", "GuidBinaryString"});

bool is_part_of_clip(Kind kind) {
  return kind >= kKeyframeSequence;
}

Result<Value> checked(const Property& property, Value value) {
  if (value.index() != static_cast<std::size_t>(property.type)) {
    static constexpr auto kTypeNames = std::to_array<std::string_view>(
        {"a bool", "a number", "a string", "a vector", "a CFrame", "a reference"});
    return invalid("it is {}, not {}", kTypeNames.at(value.index()),
                   kTypeNames.at(static_cast<std::size_t>(property.type)));
  }
  if (auto* number = std::get_if<double>(&value)) {
    // Infinity is how Roblox spells "no limit".
    const bool is_cap = property.field == Field::kMaxForce || property.field == Field::kMaxTorque;
    if (is_cap && *number > limits::kMagnitude) *number = limits::kMagnitude;
    if (!(std::abs(*number) <= limits::kMagnitude)) return invalid("{} is out of range", *number);
  } else if (const auto* vector = std::get_if<glm::vec3>(&value)) {
    if (!in_range(*vector)) return invalid("a component is not finite, or is out of range");
  } else if (auto* text = std::get_if<std::string>(&value)) {
    if (property.field != Field::kValuesAndTimes && !is_utf8(*text)) {
      *text = decode_text(bytes_of(*text));
    }
  }
  return value;
}

}  // namespace

const Class& find_class(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kClasses, [&](const Class& known) { return same_word(known.name, name); });
  return found == kClasses.end() ? kOtherClass : *found;
}

const Property* find_property(const Class& owner, std::string_view name, const Place& place,
                              Warnings& warnings) {
  for (const Property& property : kProperties) {
    if ((property.kinds & on(owner.kind)) != 0 && same_word(property.name, name)) return &property;
  }
  if (is_part_of_clip(owner.kind) &&
      std::ranges::none_of(kBookkeeping, [&](auto known) { return same_word(known, name); })) {
    warnings.add(place, "skipped the unknown {} property {}", owner.name, quote(name));
  }
  return nullptr;
}

Result<Rigid> make_cframe(const glm::vec3& position, std::span<const float, 9> rows) {
  if (!in_range(position)) return invalid("the position is not finite, or is out of range");
  glm::mat3 axes(1);
  for (int axis = 0; axis < 3; ++axis) {
    const auto column = static_cast<std::size_t>(axis);
    axes[axis] = glm::normalize(glm::vec3(rows[column], rows[column + 3], rows[column + 6]));
  }
  // Unit axes enclose a volume of 1 only when they are square and right-handed. NaN fails too.
  const float volume = glm::dot(glm::cross(axes[0], axes[1]), axes[2]);
  if (!(std::abs(volume - 1) < 0.01F)) return invalid("the matrix is not a rotation");
  return Rigid{position, glm::normalize(glm::quat_cast(axes))};
}

Place Instance::place() const {
  if (line_ != 0) return Place::line(line_);
  const auto named = std::ranges::find(values_, Field::kName, &std::pair<Field, Value>::first);
  if (named == values_.end()) return {std::string(class_->name)};
  return {fmt::format("{} {}", class_->name, quote(std::get<std::string>(named->second)))};
}

void Instance::set(const Property& property, Result<Value> value, std::size_t line) {
  if (value) value = checked(property, std::move(*value));
  const auto is_replaced = [&](const auto& entry) { return entry.first == property.field; };
  std::erase_if(values_, is_replaced);
  std::erase_if(faults_, is_replaced);
  if (value) {
    values_.emplace_back(property.field, std::move(*value));
    return;
  }
  const Place where = line == 0 ? place() : Place::line(line);
  const Error error = located(property.name, value.error());
  if (is_part_of_clip(kind())) fail(where, error);
  faults_.emplace_back(property.field, std::make_shared<const ImportFailure>(where, error));
}

std::string_view Instance::text(Field field, std::string_view absent) const {
  const Value* value = find(field);
  return value == nullptr ? absent : std::get<std::string>(*value);
}

const Value* Instance::find(Field field) const {
  for (const auto& [stored, value] : values_) {
    if (stored == field) return &value;
  }
  for (const auto& [stored, fault] : faults_) {
    if (stored == field) fail(fault->place, fault->error);
  }
  return nullptr;
}

Id Tree::add(const Class& type, std::size_t line) {
  if (instances_.size() == kMostInstances) {
    fail_limit({}, "it is over the limit of {} instances", kMostInstances);
  }
  instances_.emplace_back(type, line);
  return static_cast<Id>(instances_.size() - 1);
}

void Tree::attach(Id child, Id parent) {
  (*this)[child].parent_ = parent;
  (parent == Id::kNone ? top_level_ : (*this)[parent].children_).push_back(child);
}

std::vector<Id> Tree::in_order() const {
  std::vector<Id> order;
  std::vector<std::span<const Id>> unvisited{top_level_};  // One entry for each open level.
  while (!unvisited.empty()) {
    if (unvisited.back().empty()) {
      unvisited.pop_back();
      continue;
    }
    const Id id = order.emplace_back(unvisited.back().front());
    if (unvisited.size() > limits::kNesting) {
      fail_limit((*this)[id].place(), "instances are nested over the limit of {}",
                 limits::kNesting);
    }
    unvisited.back() = unvisited.back().subspan(1);
    unvisited.push_back((*this)[id].children());
  }
  if (order.size() != size()) {
    fail({}, "{} instances are their own ancestors, or have no parent listed",
         size() - order.size());
  }
  return order;
}

const Instance* Tree::find_child(const Instance& parent, Kind kind, std::string_view name) const {
  for (const Id id : parent.children()) {
    const Instance& child = (*this)[id];
    if (child.kind() == kind && same_word(child.name(), name)) return &child;
  }
  return nullptr;
}

}  // namespace posewire::formats::roblox
