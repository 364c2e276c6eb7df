include "cycle_b.m";
