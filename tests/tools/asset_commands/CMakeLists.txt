posewire_test(asset_commands SOURCES asset_commands_test.cpp LINK posewire_cli)
target_compile_definitions(asset_commands_test PRIVATE POSEWIRE_PROGRAM="$<TARGET_FILE:posewire>")
add_dependencies(asset_commands_test posewire)
