# Embeds the style sheet and script of the HTML report. The build runs this same file as a script.
set(assets report.css report.js)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(embedded ${PROJECT_BINARY_DIR}/html_assets.c)
  list(TRANSFORM assets PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
  add_custom_command(OUTPUT ${embedded}
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_LIST_FILE}
                     DEPENDS ${assets} ${CMAKE_CURRENT_LIST_FILE} VERBATIM)
  target_sources(trainvet_core PRIVATE ${embedded})
  return()
endif()

# CMake gives a hash in hex, and a policy wants Base64. Three hex digits make two of its characters.
function(sha256_in_base64 text result)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  string(REGEX MATCHALL "..." groups "${hex}00")
  foreach(group ${groups})
    foreach(shift 6 0)
      math(EXPR index "(0x${group} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 character)
      string(APPEND base64 ${character})
    endforeach()
  endforeach()
  string(SUBSTRING ${base64} 0 43 base64)
  set(${result} ${base64}= PARENT_SCOPE)
endfunction()

set(source "#include \"report/html/assets.h\"\n")
foreach(asset ${assets})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${asset} content)
  sha256_in_base64("${content}" hash)
  string(REGEX REPLACE "([\\\\\"?])" "\\\\\\1" content "${content}")
  string(REPLACE "\n" "\\n\"\n\"" content "${content}")
  string(MAKE_C_IDENTIFIER ${asset} name)
  string(APPEND source "\nconst struct asset ${name} = {\n\"${content}\",\n\"${hash}\"};\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
