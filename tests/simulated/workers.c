/* Forty threads named "worker", each of which makes 100,000 stores. */
#include <pthread.h>
#include <sys/prctl.h>

enum { THREADS = 40, STORES = 100000 };

static void *work(void *unused)
{
    static volatile int cell;

    prctl(PR_SET_NAME, "worker");
    for (int i = 0; i < STORES; i++)
        cell = i;
    return cell ? unused : NULL;
}

int main(void)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
