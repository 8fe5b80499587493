// Writes Roblox files for tests: one description of a model, in any of the encodings.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"

namespace posewire::test {

struct Token {
  std::uint32_t number;
};
struct Blob {
  std::string bytes;
  bool shared = false;
};
struct Ref {
  std::string name;  // Of an item; the first, if several have it.
};
struct Rgb {
  std::uint8_t r, g, b;
};
using Stored =
    std::variant<bool, float, double, Token, std::string, Blob, glm::vec3, Rigid, Ref, Rgb>;

struct Item {
  Item(std::string class_name, std::string item_name, std::vector<Item> items = {});
  Item with(std::string property, Stored value) const;

  std::string type;
  std::string name;
  std::vector<Item> children;
  std::vector<std::pair<std::string, Stored>> properties;
};
using Items = std::vector<Item>;

Item part(const std::string& name, Items children = {});
// A Motor6D, Weld or the like.
Item joint(const std::string& type, const std::string& part0, const std::string& part1,
           const Rigid& c0 = {}, const Rigid& c1 = {});
Item pose(const std::string& name, const Rigid& cframe = {}, Items children = {});
Item keyframe(float time, Items contents);
Item sequence(Items keyframes, const std::string& name = "Clip");

Rigid turn(float degrees, const glm::vec3& axis, const glm::vec3& position = {0, 0, 0});

// The little-endian bytes of each number in turn.
template <typename... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

enum class Packing : std::uint8_t { kRaw, kLz4, kZstd };
inline constexpr std::array kPackings{Packing::kRaw, Packing::kLz4, Packing::kZstd};

struct Chunk {
  std::string name;
  std::string payload;
};

std::string to_xml(const Items& items);
std::vector<Chunk> to_chunks(const Items& items);
std::string to_binary(const std::vector<Chunk>& chunks, Packing packing = Packing::kRaw);
std::string counted(std::string_view text);
std::string referent_column(const std::vector<std::int32_t>& referents);

// These name the asset "a". The first throws the error if there is one; the second returns it.
formats::Imported load(std::string_view file, formats::ImportOptions options = {});
Error refusal(std::string_view file);

// Loads the model as XML and as binary with each packing, and expects them all to agree.
formats::Imported load(const Items& items, const formats::ImportOptions& options = {});
// Expects every encoding to be refused with a message that contains `cause`.
void expect_refused(const Items& items, std::string_view cause);
void expect_same(const anim::Bundle& first, const anim::Bundle& second);

const anim::JointCurves& curves_of(const anim::Clip& clip, std::string_view joint);
Trs transform_at(const anim::Clip& clip, std::string_view joint, float time);
const anim::Joint& joint_of(const anim::Rig& rig, std::string_view name);
anim::ModelJoint place_of(const anim::Rig& rig, std::string_view name, const anim::Clip& clip = {},
                          double time = 0);
// "Parent>Child" for each joint, in order.
std::vector<std::string> outline(const anim::Rig& rig);

}  // namespace posewire::test

#define EXPECT_CLOSE(actual, ...) EXPECT_LT(glm::distance(actual, glm::vec3(__VA_ARGS__)), 1e-4F)
