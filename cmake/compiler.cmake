# The language, warnings and hardening that every target shares.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(WIN32)
    set(TACHO_OS windows)
    # Without the last, mingw prints 1e+021 and 1.#INF, and knows no %zu.
    add_compile_definitions(_WIN32_WINNT=0x0601 WIN32_LEAN_AND_MEAN UNICODE _UNICODE
                            __USE_MINGW_ANSI_STDIO=1)
else()
    set(TACHO_OS linux)
    add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
endif()

if(MSVC)
    add_compile_options(/W3 /utf-8)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
    return()
endif()

# A table's row leaves out the trailing fields that it does not need.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wno-missing-field-initializers
                    -ffunction-sections "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(-Wl,--gc-sections)

if(MINGW)
    # Its isnan and isfinite convert a double to float in a branch that is not taken.
    add_compile_options(-Wno-float-conversion)
endif()

if(TACHO_WERROR)
    add_compile_options(-Werror)
endif()

if(TACHO_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -fno-omit-frame-pointer)
    add_link_options(${sanitizers})
elseif(NOT WIN32)
    add_compile_options(-fstack-protector-strong
                        $<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE>
                        $<$<NOT:$<CONFIG:Debug>>:-D_FORTIFY_SOURCE=2>)
    add_link_options(-Wl,-z,relro,-z,now,--as-needed)
endif()

if(TACHO_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
