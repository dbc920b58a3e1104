add_subdirectory(unit)
if(MINGW)
    add_subdirectory(wine)
endif()
