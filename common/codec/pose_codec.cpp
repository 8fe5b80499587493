#include "common/codec/pose_codec.h"

#include <array>

#include "common/codec/v1/codec.h"

namespace posewire::codec {

std::span<const PoseCodec* const> built_in_codecs() {
  static const Codec1 codec_1(Tables::built_in());
  static const std::array<const PoseCodec*, 1> codecs{&codec_1};
  return codecs;
}

}  // namespace posewire::codec
