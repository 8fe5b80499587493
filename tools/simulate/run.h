#pragma once

#include <posewire/result.h>

#include <functional>

#include "tools/simulate/report.h"
#include "tools/simulate/scenario.h"

namespace posewire::sim {

struct RunHooks {
  Report::Output output;
  std::function<void(std::string_view)> warn;
  std::function<void(const room::Room&)> after_tick;  // For each tick up to the duration; optional.
};

// Fails only if an asset cannot be loaded or a viewer cannot be made.
Status run(const Scenario& scenario, const RunHooks& hooks);

}  // namespace posewire::sim
