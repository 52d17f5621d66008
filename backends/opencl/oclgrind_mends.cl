// Oclgrind ignores -w, and counts its warnings on standard error.
#pragma clang diagnostic ignored "-Weverything"
