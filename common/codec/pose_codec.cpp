#include "common/codec/pose_codec.h"

#include <array>

#include "common/codec/v1/codec.h"
#include "common/codec/v2/codec.h"

namespace posewire::codec {

std::span<const PoseCodec* const> built_in_codecs() {
  static const Codec1 codec_1(Tables::built_in());
  static const Codec2 codec_2(Tables::built_in(), Frequencies::built_in());
  static const std::array<const PoseCodec*, 2> codecs{&codec_2, &codec_1};
  return codecs;
}

}  // namespace posewire::codec
