#ifndef __BUILT_IN_INTERNAL_NAMES_H
#define __BUILT_IN_INTERNAL_NAMES_H
/* Whether the headers declare the names that ISO C lacks. */
#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE || defined _BSD_SOURCE || \
  defined _POSIX_SOURCE || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
#define __POSIX_NAMES 1
#endif
#define __GLIBC__ 2
#define __GLIBC_MINOR__ 36
#define __WORDSIZE 64
#endif
