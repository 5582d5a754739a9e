/* Marks the functions and classes that the shared library exports. */
#ifndef CLGEMM_EXPORT_H
#define CLGEMM_EXPORT_H

#if defined(CLGEMM_STATIC)
#define CLGEMM_API
#elif defined(_WIN32) && defined(CLGEMM_BUILDING)
#define CLGEMM_API __declspec(dllexport)
#elif defined(_WIN32)
#define CLGEMM_API __declspec(dllimport)
#else
#define CLGEMM_API __attribute__((visibility("default")))
#endif

/* An exception class that is all in its header. Windows matches those by name, with no import. */
#if defined(_WIN32)
#define CLGEMM_EXCEPTION
#else
#define CLGEMM_EXCEPTION CLGEMM_API
#endif

#endif
