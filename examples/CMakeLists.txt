add_subdirectory(c)
add_subdirectory(client)
add_subdirectory(embedded)
