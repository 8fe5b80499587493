#include "tests/support/simd_targets.h"

#include "common/anim/eval/simd_targets.h"
// The line above chooses the targets that this header lists.
#include <hwy/targets.h>

namespace posewire::test {

void on_every_simd_target(const std::function<void(std::string_view)>& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace posewire::test
