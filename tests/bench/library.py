"""What libhwcount's calls cost."""

from timing import output_of, show


def run():
    print("library: four software events")
    bare, read, accum, marker, *papi = map(float, output_of("reads").split())
    show("a bare group read, ns", bare)
    show("hwcount_read: times that", read / bare, 1.05)
    show("a marker without hwcount, ns", marker, 5)
    if papi:
        show("hwcount_read: times PAPI_read", read / papi[0], 1)
        show("hwcount_accum: times PAPI_accum", accum / papi[1], 0.5)
    else:
        print("  PAPI will not count them on this machine")
