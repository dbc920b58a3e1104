/* Installs the MSI with the properties, given as one argument just as Windows' msiexec takes them.
 * Wine's msiexec drops the quotes inside a value. The third argument is the log. */
#include <windows.h>

#include <msi.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    MsiSetInternalUI(INSTALLUILEVEL_NONE, NULL);
    MsiEnableLogA(INSTALLLOGMODE_ERROR | INSTALLLOGMODE_INFO, argv[3], 0);
    return MsiInstallProductA(argv[1], argv[2]) == ERROR_SUCCESS ? 0 : 1;
}
