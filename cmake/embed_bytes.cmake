# cmake -DINPUT=FILE -DOUTPUT=FILE.c -DNAME=NAME -DHEADER=HEADER -P embed_bytes.cmake
# writes the input's bytes as the array NAME, and their number as NAME_size.

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\n"
                     "const unsigned char ${NAME}[] = {\n${bytes}};\n"
                     "const size_t ${NAME}_size = sizeof ${NAME};\n")
