implement Test;

include "outer.m";

Test: module {};
