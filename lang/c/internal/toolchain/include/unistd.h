#ifndef __BUILT_IN_UNISTD_H
#define __BUILT_IN_UNISTD_H
#include <internal/names.h>
#include <internal/size.h>
typedef long ssize_t;
#define F_OK 0
#define R_OK 4
#define SEEK_CUR 1
#define SEEK_END 2
#define SEEK_SET 0
#define STDERR_FILENO 2
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define W_OK 2
#define X_OK 1
#define _POSIX_MAPPED_FILES 200809L
#define _POSIX_MONOTONIC_CLOCK 0
#define _POSIX_THREADS 200809L
#define _POSIX_TIMERS 200809L
#define _POSIX_VERSION 200809L
#define _SC_CLK_TCK 2
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE 30
#define _SC_PHYS_PAGES 85
int access(const char *, int);
long lseek(int, long, int);
int close(int);
ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
int pipe(int *);
unsigned int alarm(unsigned int);
unsigned int sleep(unsigned int);
int pause(void);
int chown(const char *, unsigned, unsigned);
int chdir(const char *);
char *getcwd(char *, size_t);
int dup(int);
int dup2(int, int);
int execve(const char *, char *const *, char *const *);
int execv(const char *, char *const *);
int execle(const char *, const char *, ...);
int execl(const char *, const char *, ...);
int execvp(const char *, char *const *);
int execlp(const char *, const char *, ...);
void _exit(int);
long int pathconf(const char *, int);
long int fpathconf(int, int);
long int sysconf(int);
int getpid(void);
int getppid(void);
int getpgrp(void);
int setpgid(int, int);
int setsid(void);
unsigned getuid(void);
unsigned geteuid(void);
unsigned getgid(void);
unsigned getegid(void);
int getgroups(int, unsigned *);
int setuid(unsigned);
int setgid(unsigned);
int fork(void);
char *ttyname(int);
int isatty(int);
int link(const char *, const char *);
int unlink(const char *);
int rmdir(const char *);
int tcgetpgrp(int);
int tcsetpgrp(int, int);
char *getlogin(void);
int fsync(int);
#ifdef __POSIX_NAMES
#include <internal/getopt.h>
typedef long off_t, intptr_t;
typedef int pid_t;
typedef unsigned uid_t, gid_t, useconds_t;
int faccessat(int, const char *, int, int);
void closefrom(int);
ssize_t pread(int, void *, size_t, long);
ssize_t pwrite(int, const void *, size_t, long);
unsigned ualarm(unsigned, unsigned);
int usleep(unsigned);
int fchown(int, unsigned, unsigned);
int lchown(const char *, unsigned, unsigned);
int fchownat(int, const char *, unsigned, unsigned, int);
int fchdir(int);
char *getwd(char *);
int fexecve(int, char *const *, char *const *);
int nice(int);
size_t confstr(int, char *, size_t);
int getpgid(int);
int setpgrp(void);
int getsid(int);
int setreuid(unsigned, unsigned);
int seteuid(unsigned);
int setregid(unsigned, unsigned);
int setegid(unsigned);
int vfork(void);
int ttyslot(void);
int linkat(int, const char *, int, const char *, int);
int symlink(const char *, const char *);
ssize_t readlink(const char *, char *, size_t);
int symlinkat(const char *, int, const char *);
ssize_t readlinkat(int, const char *, char *, size_t);
int unlinkat(int, const char *, int);
int setlogin(const char *);
int gethostname(char *, size_t);
int sethostname(const char *, size_t);
int sethostid(long int);
int getdomainname(char *, size_t);
int setdomainname(const char *, size_t);
int vhangup(void);
int revoke(const char *);
int profil(short unsigned int *, size_t, size_t, unsigned int);
int acct(const char *);
char *getusershell(void);
void endusershell(void);
void setusershell(void);
int daemon(int, int);
int chroot(const char *);
char *getpass(const char *);
long int gethostid(void);
void sync(void);
int getpagesize(void);
int getdtablesize(void);
int truncate(const char *, long);
int ftruncate(int, long);
int brk(void *);
void *sbrk(long);
long int syscall(long int, ...);
int lockf(int, int, long);
int fdatasync(int);
char *crypt(const char *, const char *);
int getentropy(void *, size_t);
#endif
#endif
