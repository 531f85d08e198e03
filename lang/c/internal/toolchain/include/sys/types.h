#ifndef __BUILT_IN_SYS_TYPES_H
#define __BUILT_IN_SYS_TYPES_H
#include <internal/names.h>
#include <internal/size.h>
typedef long ssize_t, off_t, time_t, int64_t;
typedef int pid_t, clockid_t, int32_t;
typedef unsigned uid_t, gid_t, mode_t;
typedef unsigned long dev_t, ino_t, nlink_t;
typedef signed char int8_t;
typedef short int16_t;
#ifdef __POSIX_NAMES
typedef long clock_t, suseconds_t, blksize_t, blkcnt_t;
typedef unsigned id_t, u_int, uint, u_int32_t;
typedef int key_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned long u_long, ulong, u_int64_t;
#include <endian.h>
#include <internal/timespec.h>
#include <internal/timeval.h>
#endif
#endif
