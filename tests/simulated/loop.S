#include "frame.inc"
START
 mov $N,%ecx
1: dec %ecx
 jnz 1b
EXIT
