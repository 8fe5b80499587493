#pragma once

#include <cstddef>

namespace posewire::test {

// The bytes that this thread has asked the heap for, freed or not.
std::size_t bytes_allocated();

}  // namespace posewire::test
