add_executable(example_c_client client.c)
target_link_libraries(example_c_client PRIVATE posewire::c)
target_compile_features(example_c_client PRIVATE c_std_11)
find_package(Threads REQUIRED)  # Only for thrd_sleep.
target_link_libraries(example_c_client PRIVATE Threads::Threads)

add_executable(example_c_room room.c)
target_link_libraries(example_c_room PRIVATE posewire::server_c)
if(POSEWIRE_SANITIZERS)
  set_target_properties(example_c_room PROPERTIES LINKER_LANGUAGE CXX)  # For their C++ runtime.
endif()
