/* Holds a file open under wine until its input ends: hold PATH ACCESS SHARE */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    if (count != 4) return 2;
    DWORD access = wcstoul(arguments[2], NULL, 10), share = wcstoul(arguments[3], NULL, 10);
    if (CreateFileW(arguments[1], access, share, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE) return 1;
    puts("held");
    fflush(stdout);
    getchar();
    return 0;
}
