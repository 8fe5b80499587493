// Blends and state machines, as a set defines them. docs/sets.md gives the rules.
//
// Either is a *graph*. It plays like a clip, but has no curves: it draws on *parts*, one for each
// sample or state. A bundle, a room and a connection each number those parts in their own way, so
// the numbers are kept beside the graph and not in it.
#pragma once

#include <posewire/result.h>

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace posewire::anim {

struct Blend {
  struct Sample {
    glm::dvec2 at{0};  // With one parameter, y is 0.
    double speed = 1;  // Negative plays it backwards.

    bool operator==(const Sample&) const = default;
  };

  std::vector<std::string> parameters;  // One or two.
  std::vector<std::string> sync_markers;
  std::vector<Sample> samples;
  bool looped = true;
  bool by_velocity = false;  // Every sample lies at its own velocity over the ground.
  // For each parameter, about the most metres that a joint moves when it changes by 1.
  std::array<float, 2> sensitivity{};

  bool operator==(const Blend&) const = default;
};

struct Machine {
  struct State {
    std::string name;
    double speed = 1;
    std::optional<bool> looped;  // Its part's own by default.

    bool operator==(const State&) const = default;
  };
  // Floats, as parameters are, so that a parameter set to the very bound does not pass it.
  struct Condition {
    std::string parameter;
    std::optional<float> above;
    std::optional<float> below;

    bool holds_for(float value) const {
      return (!above || value > *above) && (!below || value < *below);
    }
    bool operator==(const Condition&) const = default;
  };
  struct Transition {
    std::optional<std::uint32_t> from;  // Nothing for any state but `to`.
    std::uint32_t to = 0;
    std::string on;  // A trigger, if it needs one.
    std::vector<Condition> when;
    double after = 0;  // Cycles of the state.
    double fade = 0.1;

    bool operator==(const Transition&) const = default;
  };

  std::vector<State> states;
  std::uint32_t start = 0;
  std::vector<Transition> transitions;

  std::optional<std::uint32_t> find_state(std::string_view name) const;
  bool operator==(const Machine&) const = default;
};

using Graph = std::variant<Blend, Machine>;

std::size_t part_count(const Graph& graph);
// Adds the names that the graph listens to.
void list_parameters(const Graph& graph, std::vector<std::string_view>& out);
void list_triggers(const Graph& graph, std::vector<std::string_view>& out);

// Checks all that does not depend on the parts. Errors start with a place, such as "samples[2]: ".
Status validate(const Graph& graph);

}  // namespace posewire::anim
