add_executable(example_validate_shot validate_shot.cpp)
target_link_libraries(example_validate_shot PRIVATE posewire::client posewire::server)
