// Forwards to common/files/files.h, which new code should include.
#pragma once

#include "common/files/files.h"

namespace posewire::formats {

using posewire::read_file;
using posewire::read_start;
using posewire::replace_file;

}  // namespace posewire::formats
