/* Keeps a DLL that someone has put beside the program from standing in for one of Windows'. Linking
 * this in also has every delay-loaded import taken from System32. */
#pragma once

/* Covers what Windows' own DLLs load in their turn, on Windows 10 and later. Call it first. */
void libraries_prefer_system(void);
