#pragma once

#include <posewire/result.h>

#include <functional>
#include <string_view>

#include "common/anim/data/bundle.h"
#include "common/base/bytes.h"

namespace posewire::fbx {

using Warn = std::function<void(std::string_view)>;

// The file's rig and takes, in metres with Y up, each take starting at 0.
Result<anim::Bundle> read(ByteView file, const Warn& warn);

}  // namespace posewire::fbx
