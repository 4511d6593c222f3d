# SPDX-License-Identifier: GPL-2.0-only
include(ns3.cmake)
if(NOT NS3_FOUND)
  message(WARNING "Building without ns-3: all but the ns3 engine will work. See docs/simulator.md.")
  return()
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(launcher ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} ${CCACHE})
  set(CMAKE_C_COMPILER_LAUNCHER ${launcher})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${launcher})
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# ns-3's headers take most of the time. Its users are compiled as one, apart from the rest.
file(GLOB host_sources CONFIGURE_DEPENDS *.cc attacks/*.cc)
set_source_files_properties(${host_sources} PROPERTIES UNITY_GROUP host)
set_source_files_properties(clock.cc radio.cc PROPERTIES UNITY_GROUP ns3)

add_executable(hopseal-ns3
  ${host_sources} ${HOPSEAL_CRYPTO_SOURCES} ${HOPSEAL_NETWORK_SOURCES} ${HOPSEAL_NODE_SOURCES})
set_target_properties(hopseal-ns3 PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_definitions(hopseal-ns3 PRIVATE HS_SIMULATOR)
# A fused multiply-add would round differently, and the same seed would give another run.
target_compile_options(hopseal-ns3 PRIVATE -O2 -ffp-contract=off -Wall)
# AES is a sixth of the host's work, and takes nearly half as long unrolled.
set_source_files_properties(../../stack/crypto/aes128.c PROPERTIES COMPILE_OPTIONS -funroll-loops)
target_include_directories(hopseal-ns3 SYSTEM PRIVATE ${NS3_INCLUDE})
target_link_libraries(hopseal-ns3 PRIVATE ${NS3_LIBRARIES})

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(loader ../loader/guard.c ../loader/loader.c)
  set_source_files_properties(${loader} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
  # A user's application finds its interface in the program, and nothing else of the stack.
  target_link_options(hopseal-ns3 PRIVATE "LINKER:--export-dynamic-symbol=hs_app_*")
  target_link_libraries(hopseal-ns3 PRIVATE ${CMAKE_DL_LIBS})
else()
  set(loader ../loader/absent.c)
endif()
target_sources(hopseal-ns3 PRIVATE ${loader})

set(destination ${HOPSEAL_NATIVE_DIR}/ns3)
install(TARGETS hopseal-ns3 DESTINATION ${destination})
install(FILES LICENSE DESTINATION ${destination})
if(NS3_BUNDLED)
  set_target_properties(hopseal-ns3 PROPERTIES INSTALL_RPATH $ORIGIN)
  install(FILES ${NS3_BUNDLED} DESTINATION ${destination})
else()
  set_target_properties(hopseal-ns3 PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# For clang-tidy: see compile_flags.txt.
file(CREATE_LINK ${NS3_INCLUDE} ${CMAKE_BINARY_DIR}/ns3-include SYMBOLIC)
