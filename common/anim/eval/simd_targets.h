// Include before any Highway header. On x86 this leaves AVX2, SSE4 and plain scalar code: rows are
// eight floats wide, so wider targets would add build time and no speed.
#pragma once

#define HWY_DISABLED_TARGETS \
  (HWY_AVX3_DL | HWY_AVX3 | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
