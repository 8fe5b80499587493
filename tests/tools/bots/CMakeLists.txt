posewire_test(bots SOURCES checks_test.cpp ramp_test.cpp swarm_test.cpp LINK posewire_bots)

posewire_test(bots_command SOURCES command_test.cpp)
target_compile_definitions(bots_command_test PRIVATE POSEWIRE_BIN="$<TARGET_FILE_DIR:posewire>")
add_dependencies(bots_command_test example_client posewire posewired)
