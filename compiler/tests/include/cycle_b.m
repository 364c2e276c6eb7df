include "cycle_a.m";
