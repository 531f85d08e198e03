#ifndef __OMP_H
#define __OMP_H
double omp_get_wtime(void);
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void);
#endif
