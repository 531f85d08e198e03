#ifndef __ERRNO_H
#define __ERRNO_H
extern volatile int errno;
#define EINTR 4
#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#endif
