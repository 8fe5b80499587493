// Bullet's two bounding volume hierarchies, in double precision. Only bounds_tree.cpp sees its
// headers. Any number of threads may search one at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "server/physics/piece.h"

namespace posewire::physics {

// Is told of each item that a search finds. It borrows the function, and so never allocates.
template <typename Item>
class Finder {
 public:
  template <typename Function>
  Finder(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function),
        call_([](const void* own, Item item) { (*static_cast<const Function*>(own))(item); }) {}
  void operator()(Item item) const { call_(function_, item); }

 private:
  const void* function_;
  void (*call_)(const void*, Item);
};

// Built once, over at least one item. A search may also find some that are merely near.
class FixedTree {
 public:
  explicit FixedTree(std::span<const Bounds> items);
  ~FixedTree();

  const Bounds& bounds() const { return bounds_; }
  void find(const Bounds& region, Finder<std::size_t> found) const;
  void find(const Segment& line, Finder<std::size_t> found) const;

 private:
  struct Impl;
  Bounds bounds_;
  std::unique_ptr<Impl> impl_;
};

// Items come and go one at a time, and are known by their addresses.
class ChangingTree {
 public:
  ChangingTree();
  ChangingTree(ChangingTree&& other) noexcept;
  ChangingTree& operator=(ChangingTree&& other) noexcept;
  ~ChangingTree();

  void insert(const void* item, const Bounds& bounds);
  void erase(const void* item);
  void find(const Bounds& region, Finder<const void*> found) const;
  void find(const Segment& line, Finder<const void*> found) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::physics
