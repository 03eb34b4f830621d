/* Built as a library that is linked, and with another name as one that is loaded later. */
#include "work.h"

void library_function(void (*callback)(void));

void library_function(void (*callback)(void))
{
    callback();
    WORK(10);
}
