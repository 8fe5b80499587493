// usage: load_and_unload LIBRARY TOKEN | load_and_unload --spoil-heap
// Uses the library as an editor uses a plug-in: it loads it, connects on one thread that ends
// before the unloading and on another that ends after, and checks that the library is really gone.
//
// --spoil-heap frees a block twice on Windows, to show that Wine's heap warnings are being watched.
#include <posewire.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string_view>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

#ifdef _WIN32
using Library = HMODULE;
Library load(const char* file) {
  return LoadLibraryA(file);
}
void* find(Library library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(library, name));
}
bool unload(Library library, const char* file) {
  return FreeLibrary(library) && GetModuleHandleA(file) == nullptr;
}
void spoil_heap() {
  void* volatile block = HeapAlloc(GetProcessHeap(), 0, 64);
  HeapFree(GetProcessHeap(), 0, block);
  HeapFree(GetProcessHeap(), 0, block);
}
#else
using Library = void*;
Library load(const char* file) {
  return dlopen(file, RTLD_NOW);
}
void* find(Library library, const char* name) {
  return dlsym(library, name);
}
bool unload(Library library, const char* file) {
  return dlclose(library) == 0 && dlopen(file, RTLD_NOW | RTLD_NOLOAD) == nullptr;
}
void spoil_heap() {}
#endif

#define CALL(function, ...) \
  reinterpret_cast<decltype(&(function))>(find(library, #function))(__VA_ARGS__)

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "load_and_unload: expected %s\n", what);
  std::_Exit(1);
}

// Runs a client until it has decoded and drawn a moving character.
void visit(Library library, const char* token_text) {
  std::array<std::uint8_t, PW_TOKEN_BYTES> token{};
  std::uint32_t count = 0;
  pw_client* client = nullptr;
  CALL(pw_token_from_text, token_text, token.data(), PW_TOKEN_BYTES, &count);
  expect(CALL(pw_client_create, token.data(), count, nullptr, &client) == PW_OK, "a client");
  std::array<pw_world_transform, 64> pose{};
  int drawn = 0;
  for (int frame = 0; frame < 3000 && drawn < 20; ++frame) {
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
    CALL(pw_client_update, client);
    pw_character hero;
    CALL(pw_client_find_character, client, "hero", &hero);
    if (CALL(pw_character_get_world_pose, client, hero, pose.data(), 64, &count) == PW_OK) ++drawn;
  }
  expect(drawn == 20, "to draw the hero");
  CALL(pw_client_destroy, client);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--spoil-heap") spoil_heap();
  if (argc != 3) return 2;
  const Library library = load(argv[1]);
  expect(library != nullptr, "the library to load");
  std::thread(visit, library, argv[2]).join();

  // A failure gives this thread an error message of its own.
  std::promise<void> failed;
  std::promise<void> unloaded;
  std::thread lingering([&] {
    expect(CALL(pw_client_update, nullptr) == PW_NULL_ARGUMENT, "a failure");
    failed.set_value();
    unloaded.get_future().wait();
  });
  failed.get_future().wait();
  expect(unload(library, argv[1]), "the library to be gone");
  unloaded.set_value();
  lingering.join();
}
