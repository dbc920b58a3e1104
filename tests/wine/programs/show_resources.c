/* Prints a program's version, first message and manifest, as Windows' own readers find them. */
#include <stdio.h>
#include <windows.h>

int main(int argc, char **argv)
{
    HMODULE file = argc == 2 ? LoadLibraryExA(argv[1], NULL, LOAD_LIBRARY_AS_DATAFILE) : NULL;
    const char *arguments[] = {"argument"};
    char block[4096], message[100];
    VS_FIXEDFILEINFO *version;
    UINT size;

    if (!file || !GetFileVersionInfoA(argv[1], 0, sizeof block, block) ||
        !VerQueryValueA(block, "\\", (void **)&version, &size) ||
        !FormatMessageA(FORMAT_MESSAGE_FROM_HMODULE | FORMAT_MESSAGE_ARGUMENT_ARRAY, file, 1, 0,
                        message, sizeof message, (va_list *)arguments))
        return 1;
    printf("version %u.%u.%u.%u\n", HIWORD(version->dwFileVersionMS),
           LOWORD(version->dwFileVersionMS), HIWORD(version->dwFileVersionLS),
           LOWORD(version->dwFileVersionLS));
    printf("message [%s]\n", message);

    HRSRC manifest = FindResourceW(file, CREATEPROCESS_MANIFEST_RESOURCE_ID, RT_MANIFEST);
    fwrite(LockResource(LoadResource(file, manifest)), 1, SizeofResource(file, manifest), stdout);
    return 0;
}
