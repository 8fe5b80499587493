// From cells to rotations, with one joint in each lane.
#include "common/codec/v1/rotations.h"

#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/codec/v1/rotations.cpp"
#include <hwy/foreach_target.h>

#include "common/codec/v1/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {
namespace {

using anim::Pose;

// The cells of one block of joints.
struct CellRows {
  using Row = std::array<std::int32_t, Pose::kLanes>;
  static constexpr std::int32_t kAbsent = -1;

  Row state;
  Row exponent;
  std::array<Row, 3> values;
};

HWY_INLINE Ints load_ints(const CellRows::Row& row, std::size_t lane) {
  return hn::LoadU(IntTag(), &row[lane]);
}

HWY_INLINE Floats load_steps(const CellRows::Row& row, std::size_t lane) {
  return hn::ConvertTo(Tag(), load_ints(row, lane));
}

HWY_INLINE Quats load_column(const RotationBlock& block, std::size_t column, std::size_t lane) {
  const auto& [x, y, z, w] = block.from_bone[column];
  return {load(&x[lane]), load(&y[lane]), load(&z[lane]), load(&w[lane])};
}

HWY_INLINE void apply_block(const RotationBlock& block, const CellRows& cells, float* out,
                            std::size_t stride) {
  for (std::size_t lane = 0; lane < Pose::kLanes; lane += kWidth) {
    const Grids grids(load(&block.swing_step[lane]), load(&block.twist_step[lane]),
                      load_ints(cells.exponent, lane));
    const Quats turn =
        grids.rotation({load_steps(cells.values[0], lane), load_steps(cells.values[2], lane),
                        load_steps(cells.values[1], lane)});
    Quats rotation = load_column(block, 0, lane) * turn.x;
    rotation = mul_add(load_column(block, 1, lane), turn.y, rotation);
    rotation = mul_add(load_column(block, 2, lane), turn.z, rotation);
    rotation = mul_add(load_column(block, 3, lane), turn.w, rotation);

    const Floats state = load_steps(cells.state, lane);
    rotation =
        choose(state == splat(Cell::kIdentity), splat_rotation(to_quad(kNoRotation)), rotation);
    store(choose(state == splat(CellRows::kAbsent), load_quats(out + lane, stride), rotation),
          out + lane, stride);
  }
}

}  // namespace

void apply_blocks(const Geometry& geometry, std::span<const Cell> cells, const anim::JointSet* only,
                  Pose& pose) {
  for (auto cell = cells.begin(); cell != cells.end();) {
    const std::size_t block = cell->channel / Pose::kLanes;
    CellRows rows{};
    rows.state.fill(CellRows::kAbsent);
    for (; cell != cells.end() && cell->channel / Pose::kLanes == block; ++cell) {
      if (only != nullptr && !(*only)[cell->channel]) continue;
      const std::size_t lane = cell->channel % Pose::kLanes;
      rows.state[lane] = cell->state;
      rows.exponent[lane] = cell->exponent;  // NOLINT(*-signed-char-misuse): it is a number.
      rows.values[0][lane] = cell->value[0];
      rows.values[1][lane] = cell->value[1];
      rows.values[2][lane] = cell->value[2];
    }
    apply_block(geometry.rotation_blocks[block], rows, pose.row(Pose::kQx) + block * Pose::kLanes,
                pose.stride());
  }
}

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::codec {

HWY_EXPORT(apply_blocks);

void apply_rotations(const Geometry& geometry, std::span<const Cell> cells,
                     const anim::JointSet* only, anim::Pose& pose) {
  HWY_DYNAMIC_DISPATCH(apply_blocks)(geometry, cells, only, pose);
}

}  // namespace posewire::codec
#endif
