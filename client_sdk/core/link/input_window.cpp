#include "client_sdk/core/link/input_window.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace posewire::sdk {
namespace {

// A fade starts from where a step has put the value, so it does not make that step needless.
bool replaces(const wire::Input& newer, const wire::Input& older) {
  const bool same_value =
      newer.kind == older.kind && newer.slot == older.slot &&
      (newer.is_named() ? newer.name == older.name : newer.target == older.target);
  return same_value && (older.fade > Duration(0) || newer.fade == Duration(0));
}

}  // namespace

InputWindow::Unanswered* InputWindow::find(CommandId id) {
  const auto found = std::ranges::lower_bound(unanswered_, id, {}, &Unanswered::id);
  return found != unanswered_.end() && found->id == id ? &*found : nullptr;
}

std::vector<std::span<const wire::Input>> InputWindow::replaced_by(
    std::span<const wire::Input> inputs) const {
  const auto is_set_again = [&](const wire::Input& older) {
    return std::ranges::any_of(inputs,
                               [&](const wire::Input& newer) { return replaces(newer, older); });
  };
  std::vector<std::span<const wire::Input>> commands;
  for (auto first = inputs_.all.begin(); first != inputs_.all.end();) {
    const auto end =
        std::ranges::upper_bound(inputs_.all, first->command, {}, &wire::Input::command);
    if (std::all_of(first, end, is_set_again)) commands.emplace_back(first, end);
    first = end;
  }
  return commands;
}

bool InputWindow::has_room_for(std::span<const wire::Input> inputs) const {
  std::size_t count = inputs_.all.size() + inputs.size();
  if (count <= wire::Inputs::kMost) return true;
  for (const auto& values : replaced_by(inputs)) count -= values.size();
  return count <= wire::Inputs::kMost;
}

bool InputWindow::add(std::span<wire::Input> inputs, CommandId command, RoomTime now) {
  bool is_doubted = false;
  for (const auto& values : replaced_by(inputs)) {
    Unanswered& replaced = *find(values.front().command);
    replaced.replaced_by = command;
    is_doubted = is_doubted || replaced.is_doubted;
  }
  std::erase_if(inputs_.all,
                [&](const wire::Input& older) { return find(older.command)->replaced_by != 0; });
  if (inputs.front().is_of_root()) inputs_.moved_at = now;
  for (wire::Input& input : inputs) inputs_.all.emplace_back(std::move(input)).command = command;
  unanswered_.push_back({.id = command, .is_doubted = is_doubted});
  return !is_doubted;
}

void InputWindow::vacate(wire::Slot slot) {
  for (wire::Input& input : inputs_.all) {
    if (input.slot == slot) input.slot = wire::kSlotCount;
  }
}

void InputWindow::encode(std::uint64_t records_before, Bytes& out) {
  inputs_.records_before = records_before;
  out.clear();
  wire::encode(inputs_, out);
}

wire::Inputs InputWindow::spill() {
  return {.moved_at = inputs_.moved_at, .all = std::exchange(inputs_.all, {})};
}

std::optional<CommandId> InputWindow::oldest_unanswered() const {
  return unanswered_.empty() ? std::nullopt : std::optional(unanswered_.front().id);
}

void InputWindow::take_reply(const wire::Reply& reply, std::vector<Reply>& replies) {
  for (const auto& [age, outcome] : reply.outcomes) {
    if (Unanswered* refused = find(reply.request - age)) refused->refusal = outcome.refusal;
  }
  const auto end = std::ranges::upper_bound(unanswered_, reply.request, {}, &Unanswered::id);
  for (Unanswered& command :
       std::ranges::subrange(unanswered_.begin(), end) | std::views::reverse) {
    if (command.replaced_by != 0 && command.replaced_by <= reply.request)
      command.refusal = find(command.replaced_by)->refusal;
  }
  // Each verdict is passed down the line of those that have replaced it since.
  for (Unanswered& command : unanswered_) {
    if (command.id <= reply.request) {
      command.is_doubted = command.refusal.has_value();
      replies.push_back({command.id, reply.tick, {std::move(command.refusal)}});
    }
    if (Unanswered* next = find(command.replaced_by)) next->is_doubted = command.is_doubted;
  }
  unanswered_.erase(unanswered_.begin(), end);
  std::erase_if(inputs_.all,
                [&](const wire::Input& input) { return input.command <= reply.request; });
}

void InputWindow::fail_all(const Error& reason, std::vector<Reply>& replies) {
  for (const Unanswered& command : unanswered_) replies.push_back({command.id, 0, {reason}});
  unanswered_.clear();
  inputs_.all.clear();
}

}  // namespace posewire::sdk
