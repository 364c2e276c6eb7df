implement Test;

include "cycle_a.m";
include "absent.m";
