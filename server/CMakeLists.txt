add_subdirectory(physics)
add_subdirectory(room)
add_subdirectory(replication)
add_subdirectory(host)
