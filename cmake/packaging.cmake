# What `cmake --install` and CPack deliver besides the programs: the libraries, their headers,
# and the files by which CMake and pkg-config find them.

include(CMakePackageConfigHelpers)

set(package_folder ${PROJECT_BINARY_DIR}/package)
set(config_destination ${CMAKE_INSTALL_LIBDIR}/cmake/posewire)

# The pkg-config names of what each static library must be linked with.
set(client_needs fmt libhwy libsodium protobuf-lite)
set(server_needs ${client_needs} bullet-float64 icu-i18n icu-uc liblz4 libzstd pugixml)
set(server_libraries meshoptimizer)  # Which has no such name.
if(POSEWIRE_DEPENDENCY_SOURCES)
  set(client_needs "")  # They are inside the archive.
endif()

# Installs `target` as posewire::`component`, and for pkg-config as `name`. Any further
# arguments are for install().
function(posewire_install_library target component name description)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS ${target} EXPORT posewire-${component} ${ARGN})
  install(EXPORT posewire-${component} NAMESPACE posewire:: DESTINATION ${config_destination} ${ARGN})
  if(PROJECT_IS_TOP_LEVEL)
    add_dependencies(programs ${target})
  endif()

  get_target_property(library ${target} OUTPUT_NAME)
  list(JOIN ${component}_needs ", " requires)
  if(requires)
    list(TRANSFORM ${component}_libraries PREPEND " -l" OUTPUT_VARIABLE plain)
    string(JOIN "" threads ${plain} " -pthread")
  elseif(component STREQUAL server_c)
    set(requires posewire)
  endif()
  # Relative to the file itself, so that the installed tree may be moved.
  set(here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${here}
             OUTPUT_VARIABLE to_headers)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/posewire.pc.in ${package_folder}/${name}.pc @ONLY)
  install(FILES ${package_folder}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${ARGN})
endfunction()

# Installs posewire_`component` as one archive, so that how the code is divided stays private. The
# client's and the server's hold some of the same objects, and a program that links both takes each
# from the first.
function(posewire_install_archive component description)
  set(archive posewire_${component}_archive)
  posewire_archive(${archive} posewire_${component})
  set_target_properties(${archive} PROPERTIES
    OUTPUT_NAME posewire_${component}
    EXPORT_NAME ${component}
    ARCHIVE_OUTPUT_DIRECTORY ${package_folder})
  target_compile_features(${archive} INTERFACE cxx_std_20)
  if(${component}_needs)
    target_link_libraries(${archive} INTERFACE ${${component}_libraries}
      $<INSTALL_INTERFACE:$<LINK_ONLY:PkgConfig::posewire_${component}_needs>>
      $<INSTALL_INTERFACE:$<LINK_ONLY:Threads::Threads>>)
  endif()
  posewire_install_library(${archive} ${component} posewire-${component} "${description}")
endfunction()

# `cmake --install --component c` gives only what a C program needs.
set(for_c COMPONENT c)
set(components c client)
install(FILES ${POSEWIRE_GENERATED}/include/posewire.h TYPE INCLUDE ${for_c})
install(DIRECTORY common/include/ client_sdk/include/ TYPE INCLUDE)
posewire_install_library(posewire_c c posewire "The Posewire client for C" ${for_c})
posewire_install_archive(client "The Posewire client SDK for C++20")
if(TARGET posewire_c_static)
  list(APPEND components c_static)
  install(TARGETS posewire_c_static EXPORT posewire-c_static ${for_c}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT posewire-c_static NAMESPACE posewire:: DESTINATION ${config_destination} ${for_c})
endif()
if(POSEWIRE_BUILD_SERVER)
  list(APPEND components server server_c)
  install(DIRECTORY server/include/ server/c/include/ TYPE INCLUDE)
  posewire_install_library(posewire_server_c server_c posewire-server-c
                           "A Posewire room to embed in a game server, for C")
  posewire_install_archive(server "A Posewire room to embed in a C++20 game server")
  install(DIRECTORY examples/assets DESTINATION ${CMAKE_INSTALL_DATADIR}/posewire)
endif()
install(DIRECTORY client_sdk/csharp/Posewire DESTINATION ${CMAKE_INSTALL_DATADIR}/posewire/csharp)
install(DIRECTORY docs/ TYPE DOC)

configure_file(cmake/posewire-config.cmake.in ${package_folder}/posewire-config.cmake @ONLY)
write_basic_package_version_file(${package_folder}/posewire-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${package_folder}/posewire-config.cmake ${package_folder}/posewire-config-version.cmake
  DESTINATION ${config_destination} ${for_c})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Posewire project")
  set(CPACK_PACKAGE_DESCRIPTION
      "The posewired daemon, the posewire tool, and the client and server libraries.")
  set(CPACK_PACKAGE_DIRECTORY ${package_folder})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION net)
  # These have fixed places, so only the package carries them and `cmake --install` does not.
  set(CPACK_INSTALL_SCRIPTS ${PROJECT_SOURCE_DIR}/deploy/debian/service.cmake)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/conffiles)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)  # This also has the package run ldconfig.
  # Only a program that links the C++ libraries needs these.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libbullet-dev libfmt-dev libhwy-dev libicu-dev
         liblz4-dev libmeshoptimizer-dev libprotobuf-dev libpugixml-dev libsodium-dev libzstd-dev
         pkgconf)
  include(CPack)
endif()
