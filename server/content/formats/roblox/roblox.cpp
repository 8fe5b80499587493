#include "server/content/formats/roblox/roblox.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/built_in_rigs.h"
#include "server/content/formats/roblox/clips.h"
#include "server/content/formats/roblox/readers.h"
#include "server/content/formats/roblox/rigs.h"
#include "server/content/formats/text.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats {
namespace roblox {
namespace {

// Whether some line of Lua assigns a table to a field named Keyframes.
bool has_keyframes_table(std::string_view source) {
  constexpr std::string_view kField = "Keyframes";
  for (std::size_t at = source.find_first_of("Kk"); at != std::string_view::npos;
       at = source.find_first_of("Kk", at + 1)) {
    if (!starts_with_word(source.substr(at), kField)) continue;
    const std::size_t sign = source.find_first_not_of("\"'] \t\n", at + kField.size());
    if (sign == std::string_view::npos || source[sign] != '=') continue;
    const std::size_t value = source.find_first_not_of(" \t\n", sign + 1);
    if (value != std::string_view::npos && source[value] == '{') return true;
  }
  return false;
}

// The plugin's output is a ModuleScript. Most are something else, so one that fails is no error.
std::optional<NamedClip> read_script_clip(const Instance& script, const RigNames& rigs,
                                          ImportContext& context) {
  const std::string source = decode_text(bytes_of(script.text(Field::kSource)));
  if (!has_keyframes_table(source)) return std::nullopt;
  try {
    Warnings skipped;
    const Tree module = read_module_tree(source, script.name(), context.options, skipped);
    NamedClip clip = read_clip(module, module[module.in_order().front()], rigs, skipped);
    for (const std::string& line : skipped.lines(quote(script.name()))) {
      context.warnings.add(script.place(), "in {}", line);
    }
    return clip;
  } catch (const ImportFailure& failure) {
    context.warnings.add(script.place(), "skipped {}",
                         describe(quote(script.name()), failure.place, failure.error.message));
    return std::nullopt;
  }
}

// A pose can take a few bytes in a file and a thousand in a clip.
std::size_t bytes_in_memory(const NamedClip& named) {
  constexpr std::size_t kPerKey = 48;
  std::size_t bytes = named.parts.size() * limits::kNameBytes;
  for (const anim::JointCurves& curves : named.clip.joints) {
    bytes += sizeof curves + curves.translation[0].times.size() * kPerKey;
  }
  return bytes;
}

std::vector<NamedClip> read_clips(const Tree& tree, std::span<const Id> order, const RigNames& rigs,
                                  ImportContext& context) {
  std::vector<NamedClip> clips;
  std::size_t bytes = 0;
  for (const Id id : order) {
    const Instance& source = tree[id];
    std::optional<NamedClip> clip;
    if (source.kind() == Kind::kKeyframeSequence || source.kind() == Kind::kCurveAnimation) {
      clip = read_clip(tree, source, rigs, context.warnings);
    } else if (source.kind() == Kind::kModuleScript) {
      clip = read_script_clip(source, rigs, context);
    }
    if (!clip) continue;
    bytes += bytes_in_memory(*clip);
    if (bytes > limits::kFileBytes) {
      fail_limit(source.place(), "the clips expand over the limit of {} bytes", limits::kFileBytes);
    }
    clips.push_back(std::move(*clip));
  }
  return clips;
}

std::size_t count_moving_joints_in(const Draft::Rig& rig, const NameSet& parts) {
  return static_cast<std::size_t>(std::ranges::count_if(rig.joints, [&](const anim::Joint& joint) {
    return joint.parent != anim::kNoParent && parts.contains(joint.name);
  }));
}

// Adds each standard rig that suits some clip better than the file's own rigs do.
void add_standard_rigs(const std::vector<NamedClip>& clips, const RigNames& own, double scale,
                       std::vector<Draft::Rig>& rigs) {
  std::vector<Draft::Rig> standard = standard_rigs(scale);
  std::set<std::size_t> wanted;
  for (const NamedClip& clip : clips) {
    const std::size_t r6 = count_moving_joints_in(standard[0], clip.parts);
    const std::size_t r15 = count_moving_joints_in(standard[1], clip.parts);
    const auto known = std::ranges::count_if(
        clip.parts, [&](const std::string& part) { return own.others.contains(part); });
    if (std::cmp_greater(std::max(r6, r15), known)) wanted.insert(r6 > r15 ? 0 : 1);
  }
  for (const std::size_t index : wanted) rigs.push_back(std::move(standard[index]));
}

// The main rig is the one that the clips mention most, or else the first.
void put_main_rig_first(const std::vector<NamedClip>& clips, std::vector<Draft::Rig>& rigs) {
  std::map<std::string_view, std::size_t> mentions;
  for (const NamedClip& clip : clips) {
    for (const std::string& part : clip.parts) ++mentions[part];
  }
  std::vector<std::size_t> scores;
  for (const Draft::Rig& rig : rigs) {
    std::size_t& score = scores.emplace_back();
    for (const anim::Joint& joint : rig.joints) {
      if (const auto found = mentions.find(joint.name); found != mentions.end()) {
        score += found->second;
      }
    }
  }
  const auto main = rigs.begin() + (std::ranges::max_element(scores) - scores.begin());
  std::rotate(rigs.begin(), main, main + 1);
}

// A clip can only animate a property that its rig declares.
void declare_keyed_properties(const std::vector<NamedClip>& clips, Draft::Rig& rig) {
  NameSet declared;
  for (const anim::Property& property : rig.properties) declared.insert(property.name);
  for (const NamedClip& named : clips) {
    for (const anim::PropertyCurve& keyed : named.clip.properties) {
      if (declared.insert(keyed.property).second) {
        rig.properties.push_back({keyed.target, keyed.property});
      }
    }
  }
}

Draft to_draft(const Tree& tree, ImportContext& context) {
  const std::vector<Id> order = tree.in_order();
  Draft draft{.rigs = find_rigs(tree, order, context)};
  const RigNames own_rigs(draft.rigs);
  std::vector<NamedClip> clips = read_clips(tree, order, own_rigs, context);

  add_standard_rigs(clips, own_rigs, context.options.scale, draft.rigs);
  if (!draft.rigs.empty()) {
    put_main_rig_first(clips, draft.rigs);
    declare_keyed_properties(clips, draft.rigs.front());
    draft.rigs.front().name.clear();
  }
  UniqueNames rig_names;
  for (std::size_t index = 1; index < draft.rigs.size(); ++index) {
    draft.rigs[index].name = rig_names.claim(draft.rigs[index].name, index);
  }

  UniqueNames clip_names;
  for (NamedClip& named : clips) {
    draft.clips.push_back(
        {clip_names.claim(named.name, draft.clips.size()), std::move(named.clip)});
  }
  return draft;
}

}  // namespace
}  // namespace roblox

bool is_roblox_binary(ByteView bytes) {
  return text_of(bytes).starts_with(roblox::kBinaryMagic);
}

Draft read_roblox_binary(ByteView bytes, ImportContext& context) {
  return roblox::to_draft(roblox::read_binary_tree(bytes, context.warnings), context);
}

Draft read_roblox_xml(const XmlDocument& xml, ImportContext& context) {
  return roblox::to_draft(roblox::read_xml_tree(xml, context.warnings), context);
}

bool is_roblox_module(std::string_view text) {
  const std::string_view start = trim(text);
  return start.starts_with("--") || starts_with_word(start, "return") ||
         starts_with_word(start, "local") || roblox::has_keyframes_table(text);
}

Draft read_roblox_module(std::string_view text, ImportContext& context) {
  Draft draft = roblox::to_draft(
      roblox::read_module_tree(text, context.options.name, context.options, context.warnings),
      context);
  draft.clips.front().name.clear();  // A module has no name but its file's.
  return draft;
}

Result<anim::Bundle> built_in_rig(std::string_view name, double scale) {
  for (Draft::Rig& rig : roblox::standard_rigs(scale)) {
    if (!same_word(rig.name, name)) continue;
    const ImportOptions options{.name = std::exchange(rig.name, {}), .scale = scale};
    try {
      return finish({.rigs = {std::move(rig)}}, options);
    } catch (const ImportFailure& failure) {
      return located(options.name, failure.error);
    }
  }
  return unknown_name("built-in rig", name, kBuiltInRigs);
}

}  // namespace posewire::formats
