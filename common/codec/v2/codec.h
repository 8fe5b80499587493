// Codec 2. With one baseline or none it is codec 1. With more, it predicts the frame from them and
// range-codes what is left. docs/codec-format.md specifies it.
#pragma once

#include "common/codec/v1/codec.h"
#include "common/codec/v2/frequencies.h"

namespace posewire::codec {

class Codec2 final : public PoseCodec {
 public:
  static constexpr std::uint32_t kId = 2;

  Codec2(Tables tables, Frequencies frequencies);

  std::uint32_t id() const override { return kId; }
  bool has_chains() const override { return true; }
  ByteView tables() const override { return both_tables_; }
  Result<std::unique_ptr<const PoseCodec>> with_tables(ByteView tables) const override;

  void encode(const Lattice& lattice, const Frame& frame, const Baselines& baselines,
              Parts& out) const override;
  bool decode(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
              Frame& out) const override;
  bool decode_part(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
                   Frame& scratch, Frame& frame) const override;

 private:
  Codec1 unchained_;
  Frequencies frequencies_;
  Bytes both_tables_;
};

}  // namespace posewire::codec
