#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "common/base/text.h"
#include "server/content/formats/roblox/lua_data.h"
#include "server/content/formats/roblox/readers.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

Place place_of(const LuaEntry& entry) {
  return Place::line(entry.line);
}

bool has_key(const LuaEntry& entry, std::string_view word) {
  const auto* key = std::get_if<std::string>(&entry.key);
  return key != nullptr && same_word(*key, word);
}

bool is_table(const LuaEntry& entry) {
  return std::holds_alternative<LuaTable>(entry.value);
}

template <typename T>
const T& value_as(const LuaEntry& entry, std::string_view what, std::string_view wanted) {
  const T* value = std::get_if<T>(&entry.value);
  if (value == nullptr) fail(place_of(entry), "{} must be {}", what, wanted);
  return *value;
}

const std::string& name_of(const LuaEntry& entry) {
  const auto* name = std::get_if<std::string>(&entry.key);
  if (name != nullptr) return *name;
  fail(place_of(entry), "a value here needs a name{}",
       std::holds_alternative<double>(entry.value) ? "; a decimal comma must be written as a point"
                                                   : "");
}

// A table as Lua would leave it: a repeated key keeps its last value, and nil is no value.
std::vector<const LuaEntry*> live_entries(const LuaTable& table) {
  std::map<decltype(LuaEntry::key), const LuaEntry*> last;
  for (const LuaEntry& entry : table) last[entry.key] = &entry;
  std::vector<const LuaEntry*> live;
  for (const LuaEntry& entry : table) {
    const bool is_listed = std::holds_alternative<std::monostate>(entry.key);
    if (std::holds_alternative<std::monostate>(entry.value)) continue;
    if (is_listed || last[entry.key] == &entry) live.push_back(&entry);
  }
  return live;
}

double priority_number(const LuaEntry& entry) {
  static constexpr auto kPriorities =
      std::to_array<std::pair<std::string_view, double>>({{"Core", 1000},
                                                          {"Idle", 0},
                                                          {"Movement", 1},
                                                          {"Action", 2},
                                                          {"Action2", 3},
                                                          {"Action3", 4},
                                                          {"Action4", 5}});
  // Roblox takes an item's number or name wherever it takes the item.
  if (const auto* number = std::get_if<double>(&entry.value)) return *number;
  std::string_view item;
  if (const auto* text = std::get_if<std::string>(&entry.value)) item = *text;
  const auto* named = std::get_if<LuaEnum>(&entry.value);
  if (named != nullptr && same_word(named->type, "AnimationPriority")) item = named->item;
  for (const auto& [name, number] : kPriorities) {
    if (same_word(name, item)) return number;
  }
  fail(place_of(entry), "Priority must be an Enum.AnimationPriority, from Core to Action4");
}

class ModuleReader {
 public:
  ModuleReader(const ImportOptions& options, Warnings& warnings)
      : options_(options), warnings_(warnings) {}

  Tree read(const LuaTable& module, std::string_view name) && {
    const Id sequence = add("KeyframeSequence", Id::kNone, 1);
    set(sequence, "Name", std::string(name), 1);
    bool has_keyframes = false;
    for (const LuaEntry* entry : live_entries(module)) {
      if (has_key(*entry, "Properties")) {
        read_properties(value_as<LuaTable>(*entry, "Properties", "a table"), sequence);
      } else if (has_key(*entry, "Keyframes")) {
        has_keyframes = true;
        const auto& keyframes = value_as<LuaTable>(*entry, "Keyframes", "a table");
        for (const LuaEntry* keyframe : live_entries(keyframes)) read_keyframe(*keyframe, sequence);
      } else {
        skip(*entry);
      }
    }
    if (!has_keyframes) fail({}, "the table has no Keyframes, so it is not an animation module");
    return std::move(tree_);
  }

 private:
  Id add(std::string_view class_name, Id parent, std::size_t line) {
    const Id id = tree_.add(find_class(class_name), line);
    tree_.attach(id, parent);
    return id;
  }

  void set(Id id, std::string_view property, Value value, std::size_t line) {
    Instance& instance = tree_[id];
    instance.set(*find_property(instance.type(), property, {}, warnings_), std::move(value), line);
  }

  void skip(const LuaEntry& entry) {
    warnings_.add(place_of(entry), "skipped the unknown field {}", quote(name_of(entry)));
  }

  void read_properties(const LuaTable& properties, Id sequence) {
    for (const LuaEntry* entry : live_entries(properties)) {
      if (has_key(*entry, "Looping")) {
        set(sequence, "Loop", value_as<bool>(*entry, "Looping", "true or false"), entry->line);
      } else if (has_key(*entry, "Priority")) {
        set(sequence, "Priority", priority_number(*entry), entry->line);
      } else {
        skip(*entry);
      }
    }
  }

  void read_keyframe(const LuaEntry& source, Id sequence) {
    const Id keyframe = add("Keyframe", sequence, source.line);
    std::optional<double> time;
    if (const auto* key = std::get_if<double>(&source.key)) time = *key;
    for (const LuaEntry* entry :
         live_entries(value_as<LuaTable>(source, "a keyframe", "a table"))) {
      if (is_table(*entry)) {
        read_pose(*entry, keyframe);
      } else if (has_key(*entry, "Time")) {
        time = value_as<double>(*entry, "Time", "a number");
      } else {
        skip(*entry);
      }
    }
    if (!time) fail(place_of(source), "the keyframe has neither a number as its key nor a Time");
    set(keyframe, "Time", *time, source.line);
  }

  // The parser has bounded the depth.
  void read_pose(const LuaEntry& source, Id parent) {
    if (has_key(source, "Poses") || has_key(source, "SubPoses") || has_key(source, "CFrame")) {
      fail(place_of(source), "a table of {} is not in Animation Converter's layout",
           quote(name_of(source)));
    }
    const Id pose = add("Pose", parent, source.line);
    set(pose, "Name", name_of(source), source.line);
    bool is_bare = true;
    for (const LuaEntry* entry : live_entries(std::get<LuaTable>(source.value))) {
      if (is_table(*entry)) {
        read_pose(*entry, pose);
      } else if (has_key(*entry, "CFrame")) {
        set(pose, "CFrame", value_as<Rigid>(*entry, "CFrame", "a CFrame"), entry->line);
        is_bare = false;
      } else {
        skip(*entry);
      }
    }
    if (is_bare && options_.bare_poses_are_placeholders && !tree_[pose].children().empty()) {
      set(pose, "Weight", 0.0, source.line);
    }
  }

  const ImportOptions& options_;
  Warnings& warnings_;
  Tree tree_;
};

}  // namespace

Tree read_module_tree(std::string_view source, std::string_view name, const ImportOptions& options,
                      Warnings& warnings) {
  return ModuleReader(options, warnings).read(read_lua_table(source), name);
}

}  // namespace posewire::formats::roblox
