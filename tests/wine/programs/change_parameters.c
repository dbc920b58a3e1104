/* Does what `sc control NAME paramchange` does, which Wine's sc cannot. */
#include <windows.h>

int main(int argc, char **argv)
{
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_CONNECT);
    SC_HANDLE service = argc == 2 ? OpenServiceA(manager, argv[1], SERVICE_PAUSE_CONTINUE) : NULL;
    SERVICE_STATUS status;

    return service && ControlService(service, SERVICE_CONTROL_PARAMCHANGE, &status) ? 0 : 1;
}
