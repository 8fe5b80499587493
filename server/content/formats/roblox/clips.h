// From KeyframeSequences and CurveAnimations to clips.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/anim/data/clip.h"
#include "server/content/formats/draft.h"
#include "server/content/formats/roblox/instances.h"

namespace posewire::formats::roblox {

using NameSet = std::set<std::string, std::less<>>;

// The joint names of the rigs that were saved with the clips.
struct RigNames {
  explicit RigNames(std::span<const Draft::Rig> rigs);
  NameSet roots;
  NameSet others;
};

// The poses, or the folders of curves, of one clip: trees that are nested like the rig's parts.
class PoseTrees {
 public:
  struct Pose {
    const Instance* instance;
    std::string_view parent;  // Empty at the top.
  };

  PoseTrees(const Tree& tree, const RigNames& rigs, Warnings& warnings)
      : tree_(tree), rigs_(rigs), warnings_(warnings) {}

  // Everything of kind `kind` below `holder`, with the face controls that hang from them.
  struct Found {
    std::vector<Pose> poses;
    std::vector<const Instance*> face_controls;
  };
  Found collect(const Instance& holder, Kind kind);

  // The joint that a pose drives, once all have been collected. A root's pose drives nothing.
  std::optional<std::string> joint_of(const Pose& pose);

  // The name of every pose, keyed or not.
  NameSet part_names() const;

 private:
  // How the clip uses one name.
  struct Usage {
    // The depth and the parent of the pose that keeps the name unqualified.
    std::pair<std::size_t, std::string_view> first;
    bool repeats = false;  // Within one tree, so it stands for several parts.
    bool is_held = false;  // By a pose of another name.
    bool holds_poses = false;
  };

  void descend(const Instance& holder, Kind kind, std::size_t depth, Found& found);
  void note_usage(const Pose& pose, std::size_t depth);
  bool is_root(std::string_view name) const;

  const Tree& tree_;
  const RigNames& rigs_;
  Warnings& warnings_;
  std::map<std::string_view, Usage> usage_;
  std::set<std::string_view> outermost_;  // The names that no other pose holds.
  NameSet joints_;
};

// These give the keys, markers and duration. read_clip adds what the two classes share.
anim::Clip read_keyframe_sequence(const Tree& tree, const Instance& sequence, PoseTrees& poses);
anim::Clip read_curve_animation(const Tree& tree, const Instance& animation, PoseTrees& poses);

struct NamedClip {
  std::string name;
  anim::Clip clip;
  NameSet parts;  // All that it mentions, which tells what body it was made for.
};

NamedClip read_clip(const Tree& tree, const Instance& source, const RigNames& rigs,
                    Warnings& warnings);

// Warns of the poses, curves and unknown instances in a clip that its reader passes over.
void warn_of_strays(const Tree& tree, const Instance& clip, Warnings& warnings);

// An enumeration property, which must be a whole number below `count`.
std::size_t read_enum(const Instance& instance, Field field, std::string_view what,
                      std::size_t count);

}  // namespace posewire::formats::roblox
