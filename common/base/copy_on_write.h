#pragma once

#include <memory>

namespace posewire {

// A value whose copies share their memory until one of them is edited. Any thread may read a copy,
// but the thread that edits must be the one that destroys the others, or be in step with it.
template <typename T>
class CopyOnWrite {
 public:
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  // `indifferent` is how many of the other copies the caller knows not to mind seeing the edit.
  T& edit(long indifferent = 0) {
    if (value_.use_count() > 1 + indifferent) value_ = std::make_shared<T>(*value_);
    return *value_;
  }

 private:
  std::shared_ptr<T> value_ = std::make_shared<T>();
};

}  // namespace posewire
