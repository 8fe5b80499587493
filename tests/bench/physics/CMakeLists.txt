posewire_benchmark(physics SOURCES physics.cpp LINK posewire_physics_stage)
