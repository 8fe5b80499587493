add_subdirectory(physics)
