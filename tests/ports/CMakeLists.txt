# The programs that check.py runs on each platform. Only `./dev ports` builds them.

function(posewire_port_check name)
  posewire_program(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(${name} PRIVATE -O0)
  if(MINGW)
    target_link_options(${name} PRIVATE -static)
  endif()
  add_dependencies(port_checks ${name})
endfunction()
add_custom_target(port_checks)

posewire_port_check(replay_capture
  SOURCES replay_capture.cpp ../compat/client_end.cpp ../compat/fixture_files.cpp
    ../compat/transcript.cpp
  LINK posewire_client_core)
posewire_port_check(follow_crowd SOURCES follow_crowd.cpp LINK posewire::c Threads::Threads)
posewire_port_check(load_and_unload SOURCES load_and_unload.cpp LINK Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(load_and_unload PRIVATE ${POSEWIRE_GENERATED}/include)

if(POSEWIRE_BUILD_SERVER)
  posewire_port_check(portable_capture SOURCES portable_capture.cpp LINK posewire_compat_readers)
endif()

# Only so that the linter finds how to compile it.
add_library(posewire_msvc_user OBJECT EXCLUDE_FROM_ALL msvc_user.c)
target_link_libraries(posewire_msvc_user PRIVATE posewire::c)

if(EMSCRIPTEN)
  # A script for Node.js, which reads the host's files.
  set_target_properties(replay_capture PROPERTIES SUFFIX .cjs)
  target_link_options(replay_capture PRIVATE -O0 -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB
    -sASSERTIONS=0 -sEXIT_RUNTIME)
endif()
