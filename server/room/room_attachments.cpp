// Attaching characters to one another, and finishing them after what carries them.
#include <algorithm>

#include "common/anim/eval/model_pose.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/room/room.h"

namespace posewire::room {
namespace {

int depth_of(const Character& character) {
  return character.parent() != nullptr ? 1 + depth_of(*character.parent()) : 0;
}

int height_of(const Character& character) {
  int height = 0;
  for (const Character* child : character.children())
    height = std::max(height, 1 + height_of(*child));
  return height;
}

}  // namespace

Status Room::act(Character& character, const Attach& attach, const Sender& /*sender*/) {
  Character* parent = named(attach.parent);
  if (parent == nullptr) return located("parent", require(attach.parent).error());
  if (parent == &character) return invalid("{} cannot be attached to itself", quote(attach.parent));
  if (parent->is_attached_to(character)) {
    return invalid("that would make a cycle, since {} is attached to {}", quote(attach.parent),
                   quote(attach.character));
  }
  if (depth_of(*parent) + 1 + height_of(character) > limits::kAttachmentDepth) {
    return make_error(ErrorCode::kLimit, "attachments are limited to {} deep",
                      limits::kAttachmentDepth);
  }
  int joint = anim::kNoParent;
  if (!attach.joint.empty()) {
    const Result<std::size_t> found = parent->rig().require_joint(attach.joint);
    if (!found) return found.error();
    joint = static_cast<int>(*found);
  }
  character.attach(*parent, joint,
                   {to_glm(attach.position), glm::normalize(to_glm(attach.rotation))});
  return {};
}

void Room::finish_characters(const physics::Environment& environment, std::span<Sample> samples,
                             const ParallelFor& parallel_for) {
  const auto finish = [&](std::size_t index, std::size_t worker) {
    characters_[index]->finish_tick(environment, scratch_[worker], state_.characters[index],
                                    samples[index]);
  };
  carriers_.clear();
  for (std::size_t index = 0; index < characters_.size(); ++index) {
    if (characters_[index]->parent() == nullptr && !characters_[index]->children().empty())
      carriers_.push_back(index);
  }
  parallel_for(characters_.size(), [&](std::size_t index, std::size_t worker) {
    if (characters_[index]->parent() == nullptr) finish(index, worker);
  });

  // Then a level at a time. A parent is evaluated once, however much it carries.
  while (!carriers_.empty()) {
    parallel_for(carriers_.size(), [&](std::size_t place, std::size_t worker) {
      carry_children(carriers_[place], samples[carriers_[place]], scratch_[worker]);
    });
    carried_.clear();
    for (const std::size_t carrier : carriers_) {
      for (const Character* child : characters_[carrier]->children())
        carried_.push_back(index_of(child->id()));
    }
    parallel_for(carried_.size(),
                 [&](std::size_t place, std::size_t worker) { finish(carried_[place], worker); });
    std::erase_if(carried_,
                  [&](std::size_t index) { return characters_[index]->children().empty(); });
    carriers_.swap(carried_);
  }
}

void Room::carry_children(std::size_t index, const Sample& sample, FinishScratch& scratch) const {
  const Character& parent = *characters_[index];
  const auto is_on_joint = [](const Character* child) {
    return child->parent_joint() != anim::kNoParent;
  };
  if (std::ranges::any_of(parent.children(), is_on_joint))
    state::evaluate(state_.characters[index].pose_state(sample), time(), scratch.evaluation,
                    scratch.animated);
  for (Character* child : parent.children()) {
    child->carry(anim::place_on(parent.rig(), sample.root, scratch.animated, child->parent_joint()),
                 parent.has_teleported());
  }
}

}  // namespace posewire::room
