# Writes OUTPUT, a C file that holds every kernel source under DIRECTORY (see src/device/sources.h).
file(GLOB_RECURSE names RELATIVE "${DIRECTORY}" "${DIRECTORY}/*.cl")
set(arrays "")
set(table "")
foreach(name IN LISTS names)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  file(READ "${DIRECTORY}/${name}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${identifier}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", (const char *)${identifier}},\n")
endforeach()
file(WRITE "${OUTPUT}"
     "#include \"device/sources.h\"\n${arrays}const struct source kernel_sources[] = {\n${table}    {0, 0}};\n")
