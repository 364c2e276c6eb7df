include "faulty.m";
