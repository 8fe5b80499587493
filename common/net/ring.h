#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace posewire::net {

// A first-in, first-out queue. Unlike std::deque, it stops allocating once it is large enough.
template <typename T>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }

  T& operator[](std::size_t index) { return slots_[(head_ + index) & (slots_.size() - 1)]; }
  const T& operator[](std::size_t index) const {
    return slots_[(head_ + index) & (slots_.size() - 1)];
  }
  T& front() { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }

  void push_back(T value) {
    if (size_ == slots_.size()) {
      std::rotate(slots_.begin(), slots_.begin() + static_cast<std::ptrdiff_t>(head_),
                  slots_.end());
      head_ = 0;
      slots_.resize(std::max<std::size_t>(4, 2 * size_));
    }
    (*this)[size_++] = std::move(value);
  }

  void pop_front() {
    front() = T{};
    head_ = (head_ + 1) & (slots_.size() - 1);
    --size_;
  }

 private:
  std::vector<T> slots_;  // A power of two of them.
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace posewire::net
