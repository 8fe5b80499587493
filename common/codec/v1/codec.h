// Codec 1, which is frozen. docs/codec-format.md specifies its bitstream, and PoseCodec says what
// each call promises.
#pragma once

#include <memory>
#include <utility>

#include "common/codec/pose_codec.h"
#include "common/codec/v1/tables.h"

namespace posewire::codec {

void encode(const Lattice& lattice, const Tables& tables, const Frame& frame, const Frame* baseline,
            Parts& out);
[[nodiscard]] bool decode(const Lattice& lattice, const Tables& tables, ByteView bytes,
                          const Frame* baseline, Frame& out);
[[nodiscard]] bool decode_part(const Lattice& lattice, const Tables& tables, ByteView bytes,
                               const Frame* baseline, Frame& scratch, Frame& frame);

class Codec1 final : public PoseCodec {
 public:
  explicit Codec1(Tables tables) : tables_(std::move(tables)) {}

  std::uint32_t id() const override { return kCodecId; }
  bool has_chains() const override { return false; }
  ByteView tables() const override { return tables_.bytes(); }
  Result<std::unique_ptr<const PoseCodec>> with_tables(ByteView tables) const override {
    Result<Tables> parsed = Tables::parse(tables);
    if (!parsed) return parsed.error();
    return std::unique_ptr<const PoseCodec>(std::make_unique<Codec1>(*std::move(parsed)));
  }

  void encode(const Lattice& lattice, const Frame& frame, const Baselines& baselines,
              Parts& out) const override {
    codec::encode(lattice, tables_, frame, baselines.frames[0], out);
  }
  bool decode(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
              Frame& out) const override {
    return codec::decode(lattice, tables_, bytes, baselines.frames[0], out);
  }
  bool decode_part(const Lattice& lattice, ByteView bytes, const Baselines& baselines,
                   Frame& scratch, Frame& frame) const override {
    return codec::decode_part(lattice, tables_, bytes, baselines.frames[0], scratch, frame);
  }

 private:
  Tables tables_;
};

}  // namespace posewire::codec
