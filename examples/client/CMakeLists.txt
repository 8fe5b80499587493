add_executable(example_client client.cpp)
target_link_libraries(example_client PRIVATE posewire::client)
