find_program(POSEWIRE_NODE node)
find_program(POSEWIRE_NPM npm)

# The packages are installed here, so that a build writes nothing into the sources.
set(bundle_folder ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
set(bundler ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js)
file(MAKE_DIRECTORY ${bundle_folder})

if(POSEWIRE_NODE AND POSEWIRE_NPM)
  set(page ${bundle_folder}/page.html)
  set(installed ${bundle_folder}/node_modules/.package-lock.json)
  file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/*
       ${PROJECT_SOURCE_DIR}/client_sdk/web/src/three/*)
  add_custom_command(OUTPUT ${installed}
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${POSEWIRE_NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --loglevel=error
    WORKING_DIRECTORY ${bundle_folder}
    DEPENDS ${manifests}
    COMMENT "Installing the packages of the view's page")
  add_custom_command(OUTPUT ${page}
    COMMAND ${POSEWIRE_NODE} ${bundler} page ${CMAKE_CURRENT_SOURCE_DIR}/page/index.html ${page}
    WORKING_DIRECTORY ${bundle_folder}
    DEPENDS ${installed} ${bundler} ${page_sources})
else()
  message(WARNING "Without Node.js and npm, `posewire view` is built with no page.")
  set(page ${bundle_folder}/empty.html)
  file(CONFIGURE OUTPUT ${page} CONTENT "")
endif()
posewire_embed(view_page ${page})

posewire_library(view
  SOURCES
    auditions.cpp
    body.cpp
    clip_lists.cpp
    constraints.cpp
    custom_shapes.cpp
    details.cpp
    drivers.cpp
    edition.cpp
    event_index.cpp
    file_source.cpp
    frame.cpp
    graph_json.cpp
    impaired_link.cpp
    mesh.cpp
    model.cpp
    recording_source.cpp
    rehearsal.cpp
    requests.cpp
    room_link.cpp
    room_source.cpp
    shove.cpp
    shover.cpp
    site.cpp
    solids_copy.cpp
    staging.cpp
    wardrobe.cpp
    watched.cpp
  LINK posewire_client posewire_host posewire_http posewire_json posewire_physics
       posewire_recording posewire_sim_link)
