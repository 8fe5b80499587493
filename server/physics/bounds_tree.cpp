#include "server/physics/bounds_tree.h"

#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <BulletCollision/BroadphaseCollision/btQuantizedBvh.h>

#include <type_traits>
#include <unordered_map>

namespace posewire::physics {
namespace {

static_assert(std::is_same_v<btScalar, double>, "floats cannot place a wall 100 km away");

// Bullet finds nothing along a ray that lies exactly in a face of the bounds.
constexpr double kTreePadding = 1e-3;

btVector3 to_bullet(const Vector& vector) {
  return {vector.x, vector.y, vector.z};
}

btDbvtVolume volume_of(const Bounds& bounds) {
  return btDbvtVolume::FromMM(to_bullet(bounds.low - kTreePadding),
                              to_bullet(bounds.high + kTreePadding));
}

struct IndexReporter : btNodeOverlapCallback {
  explicit IndexReporter(Finder<std::size_t> finder) : found(finder) {}
  void processNode(int /*part*/, int index) override { found(static_cast<std::size_t>(index)); }
  Finder<std::size_t> found;
};

struct LeafReporter : btDbvt::ICollide {
  explicit LeafReporter(Finder<const void*> finder) : found(finder) {}
  using btDbvt::ICollide::Process;
  void Process(const btDbvtNode* leaf) override { found(leaf->data); }
  Finder<const void*> found;
};

}  // namespace

struct FixedTree::Impl {
  btQuantizedBvh tree;
};

FixedTree::FixedTree(std::span<const Bounds> items) : impl_(std::make_unique<Impl>()) {
  for (const Bounds& item : items) {
    bounds_.add(item.low);
    bounds_.add(item.high);
  }
  btQuantizedBvh& tree = impl_->tree;
  tree.setQuantizationValues(to_bullet(bounds_.low), to_bullet(bounds_.high));
  tree.getLeafNodeArray().reserve(static_cast<int>(items.size()));
  for (std::size_t index = 0; index < items.size(); ++index) {
    btQuantizedBvhNode leaf{};
    tree.quantizeWithClamp(leaf.m_quantizedAabbMin, to_bullet(items[index].low - kTreePadding), 0);
    tree.quantizeWithClamp(leaf.m_quantizedAabbMax, to_bullet(items[index].high + kTreePadding), 1);
    leaf.m_escapeIndexOrTriangleIndex = static_cast<int>(index);
    tree.getLeafNodeArray().push_back(leaf);
  }
  tree.buildInternal();
}

FixedTree::~FixedTree() = default;

void FixedTree::find(const Bounds& region, Finder<std::size_t> found) const {
  IndexReporter reporter(found);
  impl_->tree.reportAabbOverlappingNodex(&reporter, to_bullet(region.low), to_bullet(region.high));
}

void FixedTree::find(const Segment& line, Finder<std::size_t> found) const {
  IndexReporter reporter(found);
  impl_->tree.reportRayOverlappingNodex(&reporter, to_bullet(line.start),
                                        to_bullet(line.start + line.span));
}

struct ChangingTree::Impl {
  btDbvt tree;
  std::unordered_map<const void*, btDbvtNode*> leaves;
};

ChangingTree::ChangingTree() : impl_(std::make_unique<Impl>()) {}
ChangingTree::ChangingTree(ChangingTree&& other) noexcept = default;
ChangingTree& ChangingTree::operator=(ChangingTree&& other) noexcept = default;
ChangingTree::~ChangingTree() = default;

void ChangingTree::insert(const void* item, const Bounds& bounds) {
  // Bullet only hands the pointer back.
  impl_->leaves[item] = impl_->tree.insert(volume_of(bounds), const_cast<void*>(item));
}

void ChangingTree::erase(const void* item) {
  impl_->tree.remove(impl_->leaves.extract(item).mapped());
}

void ChangingTree::find(const Bounds& region, Finder<const void*> found) const {
  LeafReporter reporter(found);
  impl_->tree.collideTV(impl_->tree.m_root, volume_of(region), reporter);
}

void ChangingTree::find(const Segment& line, Finder<const void*> found) const {
  LeafReporter reporter(found);
  btDbvt::rayTest(impl_->tree.m_root, to_bullet(line.start), to_bullet(line.start + line.span),
                  reporter);
}

}  // namespace posewire::physics
