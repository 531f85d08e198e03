#ifndef __BUILT_IN_SYS_STAT_H
#define __BUILT_IN_SYS_STAT_H
#include <internal/names.h>
#include <internal/timespec.h>
struct stat {
  unsigned long st_dev, st_ino, st_nlink;
  unsigned st_mode, st_uid, st_gid;
  unsigned long st_rdev;
  long st_size, st_blksize, st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  long __reserved[3];
};
#define st_atime st_atim.tv_sec
#define st_mtime st_mtim.tv_sec
#define st_ctime st_ctim.tv_sec
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define S_ISCHR(mode) (((mode) & 0170000) == 0020000)
#define S_ISBLK(mode) (((mode) & 0170000) == 0060000)
#define S_ISREG(mode) (((mode) & 0170000) == 0100000)
#define S_ISFIFO(mode) (((mode) & 0170000) == 0010000)
#define S_ISLNK(mode) (((mode) & 0170000) == 0120000)
#define S_IRGRP 32
#define S_IROTH 4
#define S_IRUSR 256
#define S_IRWXG 56
#define S_IRWXO 7
#define S_IRWXU 448
#define S_ISGID 1024
#define S_ISUID 2048
#define S_IWGRP 16
#define S_IWOTH 2
#define S_IWUSR 128
#define S_IXGRP 8
#define S_IXOTH 1
#define S_IXUSR 64
int stat(const char *, struct stat *);
int fstat(int, struct stat *);
int chmod(const char *, unsigned);
unsigned umask(unsigned);
int mkdir(const char *, unsigned);
int mkfifo(const char *, unsigned);
#ifdef __POSIX_NAMES
typedef unsigned mode_t, uid_t, gid_t;
typedef long off_t, time_t;
typedef unsigned long dev_t, ino_t, nlink_t;
#define S_IEXEC 64
#define S_IFBLK 24576
#define S_IFCHR 8192
#define S_IFDIR 16384
#define S_IFIFO 4096
#define S_IFLNK 40960
#define S_IFMT 61440
#define S_IFREG 32768
#define S_IFSOCK 49152
#define S_IREAD 256
#define S_ISVTX 512
#define S_IWRITE 128
int fstatat(int, const char *, struct stat *, int);
int lstat(const char *, struct stat *);
int lchmod(const char *, unsigned);
int fchmod(int, unsigned);
int fchmodat(int, const char *, unsigned, int);
int mkdirat(int, const char *, unsigned);
int mknod(const char *, unsigned, unsigned long);
int mknodat(int, const char *, unsigned, unsigned long);
int mkfifoat(int, const char *, unsigned);
int utimensat(int, const char *, const struct timespec *, int);
int futimens(int, const struct timespec *);
#endif
#endif
