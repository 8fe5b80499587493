#pragma once

#include <functional>
#include <string_view>

namespace posewire::test {

// Runs `body` once for each of the evaluator's SIMD targets that this machine has, with that
// target forced. It is given the target's name.
void on_every_simd_target(const std::function<void(std::string_view)>& body);

}  // namespace posewire::test
