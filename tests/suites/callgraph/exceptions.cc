/* An exception that passes a destructor, and is caught and thrown again on its way. */
#include "work.h"

namespace shop
{

struct guard {
    KEPT ~guard()
    {
        WORK(10);
    }
};

template <typename T> KEPT void thrower(T thing)
{
    work(1);
    if (thing)
        throw thing;
}

static KEPT void guarded(int number)
{
    guard held;

    thrower(number);
    WORK(100000);
}

static KEPT void passer(int number)
{
    try {
        guarded(number);
    } catch (...) {
        work(100);
        throw;
    }
}

static KEPT void catcher()
{
    for (int i = 1; i <= 3; i++) {
        try {
            passer(i);
        } catch (int) {
            work(1000);
        }
    }
    WORK(7);
}

} // namespace shop

int main()
{
    shop::catcher();
    WORK(3);
}
