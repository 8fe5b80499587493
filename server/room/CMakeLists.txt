find_package(Boost 1.81 REQUIRED CONFIG GLOBAL)

# What a room publishes. Its readers link this, and not the room.
posewire_library(tick_state
  SOURCES
    adaptations.cpp
    asset_pack.cpp
    catalog.cpp
    in_between_fitter.cpp
    parallel_for.cpp
    rewind.cpp
    tick_state.cpp
  LINK posewire_protocol posewire_retarget Boost::headers)
target_include_directories(posewire_tick_state PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/server/include>)

posewire_library(room
  SOURCES
    bakes.cpp
    batch_log.cpp
    blade.cpp
    character.cpp
    constraints.cpp
    hit_shapes.cpp
    library.cpp
    library_derived.cpp
    live_pose.cpp
    overrides.cpp
    owner_ledger.cpp
    owner_motion.cpp
    policy.cpp
    reload.cpp
    room.cpp
    room_attachments.cpp
    room_commands.cpp
    room_owners.cpp
    room_queries.cpp
    room_solids.cpp
    room_viewers.cpp
    roster.cpp
    saved_character.cpp
    saved_state.cpp
    targets.cpp
    tracks.cpp
  LINK posewire_physics posewire_tick_state)
