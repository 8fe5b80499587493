// What the WebAssembly module has beyond posewire.h: its calls out to src/module.ts. There is no
// Emscripten script between the two.
#include <posewire.h>
#include <sodium.h>

#include <cstddef>
#include <cstdint>

#ifdef __wasm__
#define IMPORTED(name) __attribute__((import_module("posewire"), import_name(#name)))
#define EXPORTED(name) __attribute__((export_name(#name)))
#else  // For the linter.
#define IMPORTED(name)
#define EXPORTED(name)
#endif

extern "C" {

IMPORTED(send) void host_send(void* user, const std::uint8_t* datagram, std::uint32_t size);
IMPORTED(fresh_token) pw_bool host_fresh_token(void* user, std::uint8_t* token);
IMPORTED(fill_random) void host_fill_random(void* bytes, std::size_t size);

// JavaScript has no C function pointers of its own to put in the options.
EXPORTED(attach_host) void attach_host(pw_client_options* options, pw_bool reconnects) {
  options->send = host_send;
  if (reconnects != 0) options->fresh_token = host_fresh_token;
}

// The linker takes these in place of libsodium's own, which would call Emscripten's script.
void randombytes_stir() {}

void randombytes_buf(void* const buf, const std::size_t size) {
  host_fill_random(buf, size);
}
}
