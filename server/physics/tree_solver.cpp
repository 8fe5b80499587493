#include "server/physics/tree_solver.h"

#include <algorithm>
#include <cstddef>
#include <ranges>

// Every loop here has at most six rounds. Unrolled, the triangles become straight-line code.
#define POSEWIRE_UNROLL _Pragma("GCC unroll 6")

namespace posewire::physics {
namespace {

using Row = TreeNode::Row;
using Block = TreeNode::Block;

// Rounding must not make a pivot vanish, or turn negative.
constexpr double kLeastPivotShare = 1e-14;

Row to_row(const Vector& linear, const Vector& angular) {
  return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}

Spatial to_spatial(const Row& row) {
  return {{row[0], row[1], row[2]}, {row[3], row[4], row[5]}};
}

void add_scaled(Row& sum, const Row& row, double factor) {
  POSEWIRE_UNROLL
  for (std::size_t i = 0; i < 6; ++i) sum[i] += row[i] * factor;
}

// Takes an impulse's moment about a point `offset` further back.
void shift(Row& impulse, const Vector& offset) {
  impulse[3] += offset.y * impulse[2] - offset.z * impulse[1];
  impulse[4] += offset.z * impulse[0] - offset.x * impulse[2];
  impulse[5] += offset.x * impulse[1] - offset.y * impulse[0];
}

Block gain_of(const TreeNode& node) {
  const double linear = node.linear_gain;
  const Matrix& angular = node.angular_gain;
  return {Row{linear, 0, 0, 0, 0, 0},    Row{0, linear, 0, 0, 0, 0},
          Row{0, 0, linear, 0, 0, 0},    to_row(Vector(0), angular[0]),
          to_row(Vector(0), angular[1]), to_row(Vector(0), angular[2])};
}

// L D L', in place: L below the diagonal, and the reciprocal of D on it.
void factorise(Block& block) {
  POSEWIRE_UNROLL
  for (std::size_t row = 0; row < 6; ++row) {
    Row scaled{};
    double pivot = block[row][row];
    POSEWIRE_UNROLL
    for (std::size_t column = 0; column < row; ++column) {
      scaled[column] = block[row][column];
      POSEWIRE_UNROLL
      for (std::size_t k = 0; k < column; ++k) scaled[column] -= scaled[k] * block[column][k];
      block[row][column] = scaled[column] * block[column][column];
      pivot -= scaled[column] * block[row][column];
    }
    block[row][row] = 1 / std::max(pivot, block[row][row] * kLeastPivotShare);
  }
}

Row substitute(const Block& factors, Row values) {
  POSEWIRE_UNROLL
  for (std::size_t row = 1; row < 6; ++row) {
    POSEWIRE_UNROLL
    for (std::size_t k = 0; k < row; ++k) values[row] -= factors[row][k] * values[k];
  }
  POSEWIRE_UNROLL
  for (std::size_t back = 0; back < 6; ++back) {
    const std::size_t row = 5 - back;
    values[row] *= factors[row][row];
    POSEWIRE_UNROLL
    for (std::size_t k = row + 1; k < 6; ++k) values[row] -= factors[k][row] * values[k];
  }
  return values;
}

// What the parent feels through the joint: gain - gain * inverse(mass + gain) * gain.
Block felt_mass(const Block& factors, const Block& gain) {
  Block reduced = gain;
  Block felt = gain;
  POSEWIRE_UNROLL
  for (std::size_t row = 0; row < 6; ++row) {
    POSEWIRE_UNROLL
    for (std::size_t k = 0; k < row; ++k) add_scaled(reduced[row], reduced[k], -factors[row][k]);
    // The first three rows are still triangular.
    const std::size_t filled = row < 3 ? row + 1 : 6;
    POSEWIRE_UNROLL
    for (std::size_t k = 0; k < filled; ++k) {
      add_scaled(felt[k], reduced[row], -reduced[row][k] * factors[row][row]);
    }
  }
  return felt;
}

Row joint_impulse(const TreeNode& node, const Spatial& relative) {
  return to_row(node.bias.linear - node.linear_gain * relative.linear,
                node.bias.angular - node.angular_gain * relative.angular);
}

void fold_into_parent(const TreeNode& node, const Block& gain, TreeNode& parent) {
  Block felt = felt_mass(node.mass, gain);
  POSEWIRE_UNROLL
  for (Row& row : felt) shift(row, node.offset);
  POSEWIRE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    add_scaled(felt[3 + axis], felt[last], node.offset[next]);
    add_scaled(felt[3 + axis], felt[next], -node.offset[last]);
  }
  POSEWIRE_UNROLL
  for (std::size_t row = 0; row < 6; ++row) add_scaled(parent.mass[row], felt[row], 1);

  Row pushed = node.momentum;
  add_scaled(pushed, to_row(node.bias.linear, node.bias.angular), 1);
  Row impulse = joint_impulse(node, to_spatial(substitute(node.mass, pushed)));
  shift(impulse, node.offset);
  add_scaled(parent.momentum, impulse, -1);
}

}  // namespace

void TreeNode::set_body(double body_mass, const Matrix& inertia, const Vector& centre,
                        const Spatial& momentum_about_centre) {
  const Vector moment = body_mass * centre;
  const Matrix about_pivot = inertia + point_inertia(centre) * body_mass;
  mass = {Row{body_mass, 0, 0, 0, 0, 0},
          Row{0, body_mass, 0, 0, 0, 0},
          Row{0, 0, body_mass, 0, 0, 0},
          to_row({0, -moment.z, moment.y}, about_pivot[0]),
          to_row({moment.z, 0, -moment.x}, about_pivot[1]),
          to_row({-moment.y, moment.x, 0}, about_pivot[2])};
  momentum = to_row(momentum_about_centre.linear, momentum_about_centre.angular);
  shift(momentum, centre);
}

void TreeNode::pull(const Vector& lever, const Vector& axis, double weight, double speed) {
  const Row direction = to_row(axis, glm::cross(lever, axis));
  POSEWIRE_UNROLL
  for (std::size_t row = 0; row < 6; ++row) {
    add_scaled(mass[row], direction, weight * direction[row]);
  }
  add_scaled(momentum, direction, weight * speed);
}

void TreeNode::resist_spin(double weight) {
  for (std::size_t row = 3; row < 6; ++row) mass[row][row] += weight;
}

[[gnu::flatten]] void solve_tree(std::span<TreeNode> nodes) {
  for (TreeNode& node : std::views::reverse(nodes)) {
    const Block gain = gain_of(node);
    POSEWIRE_UNROLL
    for (std::size_t row = 0; row < 6; ++row) add_scaled(node.mass[row], gain[row], 1);
    factorise(node.mass);
    if (node.parent != kWorld) fold_into_parent(node, gain, nodes[node.parent]);
  }
  for (TreeNode& node : nodes) {
    const Spatial carried =
        node.parent == kWorld ? Spatial{} : motion_at(nodes[node.parent].velocity, node.offset);
    add_scaled(node.momentum, joint_impulse(node, {-carried.linear, -carried.angular}), 1);
    node.velocity = to_spatial(substitute(node.mass, node.momentum));
    node.relative = {node.velocity.linear - carried.linear,
                     node.velocity.angular - carried.angular};
  }
}

}  // namespace posewire::physics
