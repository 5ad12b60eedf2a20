# CPack reads this once for each kind of package: each holds the command and one component of its own.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
if(CPACK_GENERATOR STREQUAL "DEB")
  set(extra debian)
else()
  set(extra libraries)
endif()
set(CPACK_INSTALL_CMAKE_PROJECTS ${build} trainvet command / ${build} trainvet ${extra} /)
