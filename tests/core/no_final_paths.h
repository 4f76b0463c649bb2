// Included before os_windows.c, this makes every drive act as a RAM disk does.
#define _CRT_RAND_S
#define _WIN32_WINNT 0x0602
#include <windows.h>
#define GetFinalPathNameByHandleW(handle, ...) ((void)(handle), (DWORD)0)
