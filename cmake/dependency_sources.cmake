# Builds the SDK's dependencies from POSEWIRE_DEPENDENCY_SOURCES, which has a folder for each. Their
# own build systems are left out: libsodium's is not CMake, and the rest build far more than the SDK
# calls. The targets' names start with posewire_, so that their objects go into the installed archives.

if(POSEWIRE_BUILD_SERVER OR POSEWIRE_BUILD_TESTS)
  message(FATAL_ERROR "POSEWIRE_DEPENDENCY_SOURCES builds only the SDK: turn off "
                      "POSEWIRE_BUILD_SERVER and POSEWIRE_BUILD_TESTS")
endif()

# Sets `out` to the folder of the dependency `name` that holds `header`, in any usual layout.
function(posewire_find_source out name header)
  foreach(inside . include src source ${name}/include)
    cmake_path(SET folder NORMALIZE ${POSEWIRE_DEPENDENCY_SOURCES}/${name}/${inside})
    if(EXISTS ${folder}/${header})
      set(${out} ${folder} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "POSEWIRE_DEPENDENCY_SOURCES: ${POSEWIRE_DEPENDENCY_SOURCES}/${name} does not "
                      "hold ${name}'s source; it has no ${header}")
endfunction()

# posewire_headers(TARGET NAME HEADER) declares a dependency that is headers only.
function(posewire_headers target name header)
  posewire_find_source(folder ${name} ${header})
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED GLOBAL)
  endif()
  target_include_directories(${target} INTERFACE ${folder})
endfunction()

# posewire_dependency(NAME ALIAS INCLUDE_FOLDER SOURCE...)
function(posewire_dependency name alias folder)
  add_library(posewire_${name} STATIC ${ARGN})
  add_library(${alias} ALIAS posewire_${name})
  set_target_properties(posewire_${name} PROPERTIES
    CXX_STANDARD 20 C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  target_include_directories(posewire_${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${folder}>)
  if(NOT MSVC)
    target_compile_options(posewire_${name} PRIVATE
      -w -ffile-prefix-map=${POSEWIRE_DEPENDENCY_SOURCES}/=)
  endif()
endfunction()

function(posewire_add_fmt)
  posewire_find_source(folder fmt fmt/core.h)
  posewire_dependency(fmt fmt::fmt ${folder} ${folder}/../src/format.cc)
endfunction()

function(posewire_add_highway)
  posewire_find_source(folder highway hwy/highway.h)
  posewire_dependency(hwy hwy::hwy ${folder}
    ${folder}/hwy/aligned_allocator.cc ${folder}/hwy/per_target.cc ${folder}/hwy/targets.cc)
  target_compile_definitions(posewire_hwy PUBLIC HWY_STATIC_DEFINE)
endfunction()

# Its portable C, of the parts that the SDK calls and those that sodium_init() sets up.
function(posewire_add_sodium)
  posewire_find_source(folder libsodium libsodium/include/sodium.h)
  set(headers ${folder}/libsodium/include)
  set(parts
    crypto_aead/chacha20poly1305 crypto_aead/xchacha20poly1305 crypto_core/ed25519/ref10
    crypto_core/hchacha20 crypto_core/salsa crypto_generichash crypto_onetimeauth
    crypto_pwhash/argon2 crypto_scalarmult/curve25519 crypto_stream/chacha20 crypto_stream/salsa20
    crypto_verify randombytes sodium)
  list(TRANSFORM parts REPLACE ".+" "${folder}/libsodium/\\0/*.c")
  file(GLOB_RECURSE sources ${parts})
  posewire_dependency(sodium posewire::sodium ${headers} ${sources})

  set(made ${PROJECT_BINARY_DIR}/dependencies)
  configure_file(${folder}/../builds/msvc/version.h ${made}/sodium/version.h COPYONLY)
  target_include_directories(posewire_sodium SYSTEM
    PUBLIC $<BUILD_INTERFACE:${made}> $<BUILD_INTERFACE:${headers}/sodium> PRIVATE ${made}/sodium)
  target_compile_definitions(posewire_sodium PUBLIC SODIUM_STATIC PRIVATE CONFIGURED=1)
  if(CMAKE_C_BYTE_ORDER STREQUAL LITTLE_ENDIAN)
    target_compile_definitions(posewire_sodium PRIVATE NATIVE_LITTLE_ENDIAN)
  endif()
  if(NOT MSVC)
    # Its configure script would add these. Without a lock, two threads could race in sodium_init().
    target_compile_options(posewire_sodium PRIVATE -fno-strict-aliasing -fno-strict-overflow)
    target_compile_definitions(posewire_sodium PRIVATE HAVE_ATOMIC_OPS _GNU_SOURCE)
  endif()
endfunction()

# As one unit, which takes a sixth of the time. Some files leave their macros defined.
function(posewire_add_protobuf)
  posewire_find_source(folder protobuf google/protobuf/message_lite.cc)
  file(STRINGS ${folder}/../cmake/libprotobuf-lite.cmake sources REGEX "\\.cc$")
  list(TRANSFORM sources REPLACE "^.*/src/" "${folder}/")
  posewire_dependency(protobuf protobuf::libprotobuf-lite ${folder} ${sources})
  set_target_properties(posewire_protobuf PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_AFTER_INCLUDE
    "#ifdef PROTOBUF_NAMESPACE\n#include <google/protobuf/port_undef.inc>\n#endif")
  target_link_libraries(posewire_protobuf PRIVATE Threads::Threads)
  if(WIN32)
    # The first two include windows.h, whose macros break the last.
    list(FILTER sources INCLUDE REGEX "/(io_win32|common|time)\\.cc$")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()

  # Generated code works only with the runtime of its own release.
  find_program(POSEWIRE_PROTOC protoc NO_CMAKE_FIND_ROOT_PATH DOC "The host's protobuf compiler")
  file(STRINGS ${folder}/google/protobuf/stubs/common.h line REGEX "define GOOGLE_PROTOBUF_VERSION ")
  string(REGEX REPLACE ".* ([0-9])0*([0-9]+)[0-9][0-9][0-9]$" "\\1.\\2" release "${line}")
  execute_process(COMMAND ${POSEWIRE_PROTOC} --version OUTPUT_VARIABLE found ERROR_QUIET)
  if(NOT found MATCHES " ${release}\\.")
    message(FATAL_ERROR "POSEWIRE_PROTOC (${POSEWIRE_PROTOC}) must name a protoc ${release} that "
                        "runs on this machine. The target `protoc` of ${folder}/.. builds one.")
  endif()
  add_executable(protobuf::protoc IMPORTED GLOBAL)
  set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION ${POSEWIRE_PROTOC})
endfunction()

if(POSEWIRE_SOCKETS)
  posewire_headers(posewire::asio asio asio.hpp)
endif()
posewire_headers(glm::glm glm glm/glm.hpp)
posewire_headers(utf8cpp utfcpp utf8.h)
posewire_add_fmt()
posewire_add_highway()
posewire_add_protobuf()
posewire_add_sodium()
