# Finds libhwcount from CMake, through pkg-config:  cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(hwcount_examples C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HWCOUNT REQUIRED IMPORTED_TARGET hwcount)
pkg_check_modules(HWCOUNT_PAPI REQUIRED IMPORTED_TARGET hwcount-papi)

add_executable(scoped scoped.cpp)
target_link_libraries(scoped PkgConfig::HWCOUNT)

add_executable(event-set event_set.c)
target_link_libraries(event-set PkgConfig::HWCOUNT_PAPI)
