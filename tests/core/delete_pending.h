// Included before os_windows.c, this deletes an open file as Windows does on drives that keep its
// name until it is closed: its handles say that it is deleted, and it cannot be opened again.
#define _CRT_RAND_S
#define _WIN32_WINNT 0x0602
#include <wchar.h>
#include <windows.h>

static wchar_t deleted_path[MAX_PATH];

static inline BOOL is_delete_pending(HANDLE handle) {
  wchar_t path[MAX_PATH] = L"?";
  GetFinalPathNameByHandleW(handle, path, MAX_PATH, 0);
  return wcscmp(path, deleted_path) == 0;
}

static inline BOOL delete_file(const wchar_t *path) {
  HANDLE handle = CreateFileW(path, 0, 0, NULL, OPEN_EXISTING, 0, NULL);
  GetFinalPathNameByHandleW(handle, deleted_path, MAX_PATH, 0);
  CloseHandle(handle);
  return DeleteFileW(path);
}

static inline HANDLE unless_deleted(HANDLE handle) {
  if (handle != INVALID_HANDLE_VALUE && is_delete_pending(handle)) {
    CloseHandle(handle);
    SetLastError(ERROR_ACCESS_DENIED);
    return INVALID_HANDLE_VALUE;
  }
  return handle;
}

static inline BOOL file_info(HANDLE handle, FILE_INFO_BY_HANDLE_CLASS kind, void *info,
                             DWORD size) {
  BOOL is_told = GetFileInformationByHandleEx(handle, kind, info, size);
  if (kind == FileStandardInfo) {
    ((FILE_STANDARD_INFO *)info)->DeletePending = is_delete_pending(handle) != 0;
  }
  return is_told;
}

#define DeleteFileW delete_file
#define CreateFileW(...) unless_deleted(CreateFileW(__VA_ARGS__))
#define GetFileInformationByHandleEx file_info
