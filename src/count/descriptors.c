#include "count/descriptors.h"

#include <sys/resource.h>

/* What a run opens besides: files of /proc, and the report. */
enum { SPARE = 8 };

void descriptors_raise_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int descriptors_exhausted(size_t wanted, struct error *error)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);

    unsigned long long needed = limit.rlim_cur + wanted + SPARE;
    int rc = ERROR(error, EMFILE, "out of file descriptors: %llu are needed, and the limit is %llu",
                   needed, (unsigned long long)limit.rlim_cur);
    error_hint(error, "as root, raise the hard limit with 'ulimit -Hn %llu'; or count fewer events",
               needed);
    return rc;
}
