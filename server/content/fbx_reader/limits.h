// What posewire-fbx holds itself to, and its parent must know.
#pragma once

#include <cstddef>

namespace posewire::fbx {

inline constexpr unsigned kMostSeconds = 60;
inline constexpr std::size_t kMostMemory = std::size_t{2} << 30;

inline constexpr int kExitRefused = 1;
inline constexpr int kExitOverLimit = 3;

}  // namespace posewire::fbx
