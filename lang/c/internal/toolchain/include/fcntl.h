#ifndef __BUILT_IN_FCNTL_H
#define __BUILT_IN_FCNTL_H
#include <internal/names.h>
typedef unsigned mode_t;
typedef long off_t;
typedef int pid_t;
#define FD_CLOEXEC 1
#define F_DUPFD 0
#define F_GETFD 1
#define F_GETFL 3
#define F_SETFD 2
#define F_SETFL 4
#define O_ACCMODE 3
#define O_APPEND 1024
#define O_ASYNC 8192
#define O_CREAT 64
#define O_EXCL 128
#define O_FSYNC 1052672
#define O_NDELAY 2048
#define O_NOCTTY 256
#define O_NONBLOCK 2048
#define O_RDONLY 0
#define O_RDWR 2
#define O_SYNC 1052672
#define O_TRUNC 512
#define O_WRONLY 1
int fcntl(int, int, ...);
int open(const char *, int, ...);
int creat(const char *, mode_t);
#ifdef __POSIX_NAMES
#define AT_FDCWD (-100)
#define O_CLOEXEC 524288
#define O_DIRECTORY 65536
#define O_DSYNC 4096
#define O_NOFOLLOW 131072
#define O_RSYNC 1052672
#define SEEK_CUR 1
#define SEEK_END 2
#define SEEK_SET 0
#define S_IRGRP 32
#define S_IROTH 4
#define S_IRUSR 256
#define S_IRWXG 56
#define S_IRWXO 7
#define S_IRWXU 448
#define S_IWGRP 16
#define S_IWOTH 2
#define S_IWUSR 128
#define S_IXGRP 8
#define S_IXOTH 1
#define S_IXUSR 64
int openat(int, const char *, int, ...);
int lockf(int, int, off_t);
int posix_fadvise(int, off_t, off_t, int);
int posix_fallocate(int, off_t, off_t);
#endif
#endif
