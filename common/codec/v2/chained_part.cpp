#include "common/codec/v2/chained_part.h"

#include "common/anim/eval/simd_targets.h"
#include "common/codec/v1/frame_writer.h"
#include "common/codec/v2/chain_model.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/codec/v2/chained_part.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {

// Flattened, so that all that they call has the same instructions, and the coder stays in
// registers.
HWY_FLATTEN WrittenPart write_flattened(const Chain& chain, const Frame& frame, std::size_t first,
                                        std::size_t limit, RangeEncoder::Buffers& buffers) {
  FrameWriter writer(chain.channels, frame, *chain.baselines.frames[0],
                     RangeEncoder(chain.frequencies, buffers, limit), ChainModel(chain.baselines));
  const std::size_t end = writer.write(first);
  return {end, writer.sink().finish()};
}

HWY_FLATTEN bool read_flattened(const Chain& chain, ByteView bytes, std::size_t first,
                                std::size_t end, Frame& out) {
  RangeDecoder::Buffer buffer;
  return FrameReader(chain.channels, *chain.baselines.frames[0], out,
                     RangeDecoder(chain.frequencies, buffer, bytes), ChainModel(chain.baselines))
      .read(first, end);
}

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::codec {

HWY_EXPORT(write_flattened);
HWY_EXPORT(read_flattened);

WrittenPart write_chained(const Chain& chain, const Frame& frame, std::size_t first,
                          std::size_t limit, RangeEncoder::Buffers& buffers) {
  return HWY_DYNAMIC_DISPATCH(write_flattened)(chain, frame, first, limit, buffers);
}

bool read_chained(const Chain& chain, ByteView bytes, std::size_t first, std::size_t end,
                  Frame& out) {
  return HWY_DYNAMIC_DISPATCH(read_flattened)(chain, bytes, first, end, out);
}

}  // namespace posewire::codec
#endif
