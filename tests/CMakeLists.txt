find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# unit/test_*.c test the library; the other C files there are helpers that they share.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB unit_helpers CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_helpers EXCLUDE REGEX "/test_[^/]*$")
add_library(unit_helpers STATIC ${unit_helpers})
target_link_libraries(unit_helpers PUBLIC trainvet_core ${CMOCKA_LIBRARY})
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# cli/test_*.py drive the built command.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli/${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "TRAINVET=$<TARGET_FILE:trainvet>;TRAINVET_SANITIZED=$<BOOL:${TRAINVET_SANITIZE}>")
endforeach()

add_subdirectory(fuzz)
