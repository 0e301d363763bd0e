#pragma once

// For a plain loop that the compiler vectorises: compiles it for wider vectors too, and picks one
// at run time. The results are the same, since nothing is contracted.
#if defined(__x86_64__) && !defined(__clang__)  // Clang cannot do it for a template.
#define RFISCOPE_WIDE __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define RFISCOPE_WIDE
#endif
