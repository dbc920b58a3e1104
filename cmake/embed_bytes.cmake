# cmake -DINPUT=FILE -DNAME=NAME -P embed_bytes.cmake writes NAME.c, for tacho_embed_bytes.

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
file(WRITE ${NAME}.c "#include <stddef.h>\n\n"
                     "_Alignas(8) const unsigned char ${NAME}[] = {\n${bytes}};\n"
                     "const size_t ${NAME}_size = sizeof ${NAME};\n")
