# A script: writes the bytes of ${STEM}.o to ${STEM}.inc, as the elements of a C array.

file(READ ${STEM}.o digits HEX)
string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," elements "${digits}")
file(WRITE ${STEM}.inc "${elements}\n")
