/* The little that is used of Python's stable ABI, so that no Python is needed to build the bridge,
 * and any can load it. */
#ifndef PYTHON_CPYTHON_H
#define PYTHON_CPYTHON_H

#include <sys/types.h>

enum { PYTHON_FASTCALL = 0x80 };

/* As PyMethodDef. */
typedef struct {
    const char *name;
    void *(*function)(void *self, void *const *arguments, ssize_t count);
    int flags;
    const char *doc;
} python_method;

void *PyCFunction_NewEx(python_method *method, void *self, void *module);
void *PyCapsule_GetPointer(void *capsule, const char *name);
int PyCapsule_IsValid(void *capsule, const char *name);
char *PyBytes_AsString(void *bytes);
void *PyLong_AsVoidPtr(void *number);
void *PyLong_FromLong(long value);
void *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *state);

#endif
