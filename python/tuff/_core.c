/* The public C API as Python functions over capsules, for the rest of the package, which checks
 * types and converts arrays. _core.pyi has the signatures. Whatever can take long drops the GIL. */
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "tuff/compiler.h"
#include "tuff/program.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_RANK = 64 /* NumPy's */, POLL_MICROSECONDS = 20000 };

/* An instance and its results are for one thread at a time, so `lock` guards each use of them. It
 * is only waited for without the GIL, which a print under the lock needs. */
typedef struct loaded {
    tuff_program *program;
    tuff_instance *instance;
    PyThread_type_lock lock;
    PyObject *borrowed; /* the device, bytes and weights that the program points into */
    PyObject *dropped;  /* a list of the addresses of results that died while the lock was held */
} loaded;

/* Runs Python's signal handlers. What one raises is left for the call to pass on. */
static bool is_interrupted(void *user)
{
    (void)user;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool has_raised = PyErr_Occurred() || PyErr_CheckSignals() < 0;
    PyGILState_Release(state);
    return has_raised;
}

/* Drops the GIL and takes the lock. NULL, with an exception, if it was interrupted. */
static PyThreadState *enter(loaded *l)
{
    PyThreadState *thread = PyEval_SaveThread();
    while (PyThread_acquire_lock_timed(l->lock, POLL_MICROSECONDS, 1) != PY_LOCK_ACQUIRED) {
        if (is_interrupted(NULL)) {
            PyEval_RestoreThread(thread);
            return NULL;
        }
    }
    return thread;
}

static void leave(loaded *l, PyThreadState *thread)
{
    PyEval_RestoreThread(thread);
    const Py_ssize_t count = PyList_Size(l->dropped);
    for (Py_ssize_t i = 0; i < count; i++)
        tuff_result_destroy(PyLong_AsVoidPtr(PyList_GetItem(l->dropped, i)));
    if (count > 0)
        PyList_SetSlice(l->dropped, 0, count, NULL);
    PyThread_release_lock(l->lock);
}

static PyObject *fail(PyObject *self, const char *message)
{
    PyObject *type = PyObject_GetAttrString(self, "Error");
    if (type)
        PyErr_Format(type, "%s", message);
    Py_XDECREF(type);
    return NULL;
}

/* What a signal handler or a print has raised comes first. */
static PyObject *fail_at(PyObject *self, const tuff_error *error)
{
    if (PyErr_Occurred())
        return NULL;
    if (!error->file[0])
        return fail(self, error->message);
    char text[sizeof *error + 32];
    snprintf(text, sizeof text, "%s:%u:%u: error: %s", error->file, error->line, error->column,
             error->message);
    return fail(self, text);
}

/* Takes `item`. If it is NULL or cannot be added, the list is dropped. */
static void append(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *size_list(const int64_t *sizes, uint32_t rank)
{
    PyObject *list = PyList_New(0);
    for (uint32_t i = 0; i < rank; i++)
        append(&list, PyLong_FromLongLong(sizes[i]));
    return list;
}

/* The strings of a tuple of bytes, in an array for PyMem_Free. */
static const char **strings_of(PyObject *tuple)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **strings = PyMem_Calloc(count, sizeof *strings);
    if (!strings)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; strings && i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &strings[i])) {
            PyMem_Free(strings);
            return NULL;
        }
    }
    return strings;
}

/* Devices */

static void list_device(void *list, const tuff_device_info *info)
{
    append(list, Py_BuildValue("IssKN", info->index, info->name, info->kind,
                               (unsigned long long)info->memory_bytes,
                               PyBool_FromLong(info->is_default)));
}

static PyObject *devices(PyObject *self, PyObject *unused)
{
    (void)unused;
    tuff_failure failure;
    PyObject *list = PyList_New(0);
    if (tuff_device_list(list_device, &list, &failure) == TUFF_OK)
        return list;
    Py_XDECREF(list);
    return fail(self, failure.message);
}

static void destroy_device(PyObject *capsule)
{
    tuff_device_destroy(PyCapsule_GetPointer(capsule, "device"));
}

static PyObject *open_device(PyObject *self, PyObject *name)
{
    tuff_device_options options = {.size = sizeof options};
    if (!PyArg_Parse(name, "z", &options.device))
        return NULL;
    tuff_device *device;
    tuff_failure failure;
    if (tuff_device_create(&options, &device, &failure) != TUFF_OK)
        return fail(self, failure.message);
    return Py_BuildValue("Nss", PyCapsule_New(device, "device", destroy_device),
                         tuff_device_name(device), tuff_device_target(device));
}

/* Compiling */

static PyObject *kernel_list(const tuff_spirv *spirv)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; i < tuff_spirv_kernel_count(spirv); i++) {
        const tuff_spirv_kernel *k = tuff_spirv_kernel_at(spirv, i);
        append(&list, Py_BuildValue("sy#", k->name, k->words, (Py_ssize_t)(4 * k->word_count)));
    }
    return list;
}

static PyObject *translate(PyObject *self, PyObject *args)
{
    const char *emit, *source, *name, *passes;
    Py_ssize_t length;
    PyObject *files;
    tuff_compile_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(args, "ss#szzO!", &emit, &source, &length, &name, &passes,
                          &options.target, &PyTuple_Type, &files))
        return NULL;
    const char **paths = strings_of(files);
    if (!paths)
        return NULL;
    options.weight_files = paths;
    options.weight_file_count = PyTuple_Size(files);

    tuff_context *context;
    tuff_module *module;
    tuff_compiled *compiled = NULL;
    tuff_spirv *spirv = NULL;
    const char *text = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const bool failed =
        tuff_context_create(NULL, &context) ||
        tuff_module_parse(context, name, source, length, &module) ||
        (passes && tuff_module_run_passes(module, passes, &options)) ||
        (strcmp(emit, "program") == 0 ? tuff_module_compile_program(module, &options, &compiled)
         : strcmp(emit, "spirv") == 0 ? tuff_module_compile(module, &options, &spirv)
                                      : tuff_module_print(module, 0, &text));
    PyEval_RestoreThread(thread);

    PyObject *result = failed  ? fail(self, tuff_context_error(context))
                       : spirv ? kernel_list(spirv)
                       : text  ? PyUnicode_FromString(text)
                               : PyBytes_FromStringAndSize(tuff_compiled_bytes(compiled),
                                                           (Py_ssize_t)tuff_compiled_size(compiled));
    tuff_context_destroy(context);
    PyMem_Free(paths);
    return result;
}

/* Programs */

/* False if there is an exception, which is left for the call to pass on. */
static bool write_to(const char *stream, const char *text, size_t length)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *file = PySys_GetObject(stream);
    PyObject *string = PyErr_Occurred() || file == Py_None
                           ? NULL
                           : PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "replace");
    if (string)
        PyFile_WriteObject(string, file, Py_PRINT_RAW);
    Py_XDECREF(string);
    const bool is_written = !PyErr_Occurred();
    PyGILState_Release(state);
    return is_written;
}

static bool print(void *user, const char *text, size_t length)
{
    (void)user;
    return write_to("stdout", text, length);
}

static void print_error(void *user, const char *text, size_t length)
{
    (void)user;
    (void)write_to("stderr", text, length);
}

static void release(loaded *l)
{
    tuff_instance_destroy(l->instance);
    tuff_program_destroy(l->program);
    if (l->lock)
        PyThread_free_lock(l->lock);
    Py_XDECREF(l->borrowed);
    Py_XDECREF(l->dropped);
    PyMem_Free(l);
}

static void destroy_loaded(PyObject *capsule)
{
    release(PyCapsule_GetPointer(capsule, "program"));
}

static bool read_weights(PyObject *tuple, tuff_weight *weights)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        Py_buffer view;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sy*", &weights[i].name, &view))
            return false;
        weights[i].elements = view.buf; /* the caller's own copy, which never moves */
        weights[i].bytes = view.len;
        PyBuffer_Release(&view);
    }
    return true;
}

static PyObject *load(PyObject *self, PyObject *args)
{
    const char *path, *bytes;
    Py_ssize_t size;
    PyObject *device, *files, *arrays;
    if (!PyArg_ParseTuple(args, "yy#OO!O!", &path, &bytes, &size, &device, &PyTuple_Type, &files,
                          &PyTuple_Type, &arrays))
        return NULL;
    const char **paths = strings_of(files);
    tuff_weight *weights = PyMem_Calloc(PyTuple_Size(arrays), sizeof *weights);
    const tuff_program_options options = {.size = sizeof options,
                                          .device = PyCapsule_GetPointer(device, "device"),
                                          .weight_files = paths,
                                          .weight_file_count = PyTuple_Size(files),
                                          .npy_weights = weights,
                                          .npy_weight_count = PyTuple_Size(arrays)};
    const tuff_instance_options callbacks = {.size = sizeof callbacks,
                                             .print = print,
                                             .print_error = print_error,
                                             .is_interrupted = is_interrupted};
    PyObject *capsule = NULL;
    loaded *l = PyMem_Calloc(1, sizeof *l);
    if (l)
        *l = (loaded){.lock = PyThread_allocate_lock(),
                      .borrowed = Py_NewRef(args),
                      .dropped = PyList_New(0)};
    if (!l || !l->lock || !l->dropped || !weights) {
        PyErr_NoMemory();
    } else if (paths && options.device && read_weights(arrays, weights)) {
        tuff_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const bool failed = (size ? tuff_program_create(bytes, size, &options, &l->program, &error)
                                  : tuff_program_load(path, &options, &l->program, &error)) ||
                            tuff_instance_create(l->program, &callbacks, &l->instance, &error);
        PyEval_RestoreThread(thread);
        capsule = failed || PyErr_Occurred() ? fail_at(self, &error)
                                             : PyCapsule_New(l, "program", destroy_loaded);
    }
    if (l && !capsule)
        release(l);
    PyMem_Free(weights);
    PyMem_Free(paths);
    return capsule;
}

static PyObject *type_list(const tuff_argument_type *types, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; i < count; i++)
        append(&list, Py_BuildValue("iiI", types[i].kind, types[i].scalar, types[i].lanes));
    return list;
}

static PyObject *functions(PyObject *self, PyObject *capsule)
{
    (void)self;
    const loaded *l = PyCapsule_GetPointer(capsule, "program");
    PyObject *list = l ? PyList_New(0) : NULL;
    const tuff_function *f;
    for (size_t i = 0; list && (f = tuff_program_function_at(l->program, i)); i++)
        append(&list, Py_BuildValue("sNN", f->name, type_list(f->arguments, f->argument_count),
                                    type_list(f->results, f->result_count)));
    return list;
}

/* Calls. A result's capsule holds its program's as its context. */

static loaded *owner_of(PyObject *result)
{
    return PyCapsule_GetPointer(PyCapsule_GetContext(result), "program");
}

/* It cannot wait for the lock, which this very thread holds if a print led here. */
static void destroy_result(PyObject *capsule)
{
    tuff_call_result *result = PyCapsule_GetPointer(capsule, "result");
    loaded *l = owner_of(capsule);
    if (PyThread_acquire_lock(l->lock, NOWAIT_LOCK)) {
        tuff_result_destroy(result);
        PyThread_release_lock(l->lock);
    } else {
        PyObject *list = Py_NewRef(l->dropped);
        append(&list, PyLong_FromVoidPtr(result));
        Py_XDECREF(list);
    }
    Py_DECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static PyObject *shape_of(const tuff_call_result *result)
{
    const tuff_argument value = tuff_result_value(result);
    return size_list(value.as.memref.sizes,
                     value.kind == TUFF_ARGUMENT_MEMREF ? value.as.memref.rank : 0);
}

static PyObject *wrap_result(tuff_call_result *result, PyObject *program)
{
    PyObject *capsule = PyCapsule_New(result, "result", destroy_result);
    if (capsule)
        PyCapsule_SetContext(capsule, Py_NewRef(program));
    return capsule;
}

/* Takes `array`, which may be NULL, and gives it back filled. */
static PyObject *read_into(PyObject *self, PyObject *capsule, PyObject *array)
{
    Py_buffer to;
    tuff_call_result *result = array ? PyCapsule_GetPointer(capsule, "result") : NULL;
    if (result && PyObject_GetBuffer(array, &to, PyBUF_WRITABLE) == 0) {
        loaded *l = owner_of(capsule);
        PyThreadState *thread = enter(l);
        tuff_error error;
        const bool failed = thread && tuff_result_read(result, to.buf, to.len, &error);
        if (thread)
            leave(l, thread);
        PyBuffer_Release(&to);
        if (failed)
            fail_at(self, &error);
    }
    if (PyErr_Occurred())
        Py_CLEAR(array);
    return array;
}

static PyObject *read_result(PyObject *self, PyObject *args)
{
    PyObject *capsule, *array;
    return PyArg_ParseTuple(args, "OO", &capsule, &array)
               ? read_into(self, capsule, Py_NewRef(array))
               : NULL;
}

/* As a new array, or with no `dtype` as its capsule and its shape. */
static PyObject *give_result(PyObject *self, tuff_call_result *result, PyObject *program,
                             PyObject *allocate, PyObject *dtype)
{
    PyObject *capsule = wrap_result(result, program);
    PyObject *shape = PyErr_Occurred() ? NULL : shape_of(result), *given = NULL;
    if (shape && dtype)
        given =
            read_into(self, capsule, PyObject_CallFunctionObjArgs(allocate, shape, dtype, NULL));
    else if (shape)
        given = PyTuple_Pack(2, capsule, shape);
    Py_XDECREF(shape);
    Py_XDECREF(capsule);
    return given;
}

typedef struct host_array {
    Py_buffer view;
    int64_t sizes[MAX_RANK], strides[MAX_RANK];
} host_array;

/* Views an array that needs no conversion: of that very dtype, writable and aligned. */
static bool view_as_it_is(PyObject *object, PyObject *dtype, Py_buffer *view)
{
    PyObject *own = PyObject_CheckBuffer(object) ? PyObject_GetAttrString(object, "dtype") : NULL;
    const bool has_view = own == dtype && PyObject_GetBuffer(object, view, PyBUF_STRIDED) == 0;
    Py_XDECREF(own);
    if (!has_view) {
        PyErr_Clear();
        return false;
    }
    uintptr_t offsets = (uintptr_t)view->buf;
    for (int i = 0; i < view->ndim; i++)
        offsets |= (uintptr_t)view->strides[i];
    if (offsets % view->itemsize == 0)
        return true;
    PyBuffer_Release(view);
    return false;
}

/* A memref of vectors has their lanes as the array's last axis. */
static bool ends_in_lanes(const Py_buffer *view, uint32_t lanes)
{
    const int last = view->ndim - 1;
    if (lanes < 2 || last < 0 || view->shape[last] != lanes ||
        view->strides[last] != view->itemsize)
        return false;
    for (int i = 0; i < last; i++)
        if (view->strides[i] % (lanes * view->itemsize) != 0)
            return false;
    return true;
}

static void describe_array(const tuff_argument_type *type, host_array *array,
                           tuff_argument *argument)
{
    const Py_buffer *view = &array->view;
    if (type->kind == TUFF_ARGUMENT_SCALAR) {
        int64_t bits = 0;
        memcpy(&bits, view->buf, Py_MIN((size_t)view->len, sizeof bits));
        *argument = tuff_argument_int(type->scalar, bits);
    } else if (type->kind == TUFF_ARGUMENT_MEMREF) {
        const uint32_t lanes = ends_in_lanes(view, type->lanes) ? type->lanes : 1;
        for (int i = 0; i < view->ndim; i++) {
            array->sizes[i] = view->shape[i];
            array->strides[i] = view->strides[i] / (lanes * view->itemsize);
        }
        *argument = tuff_argument_memref((tuff_memref){.host = view->buf,
                                                       .scalar = type->scalar,
                                                       .lanes = lanes,
                                                       .rank = view->ndim - (lanes > 1),
                                                       .sizes = array->sizes,
                                                       .strides = array->strides});
    } else {
        *argument = tuff_argument_host(view->buf, view->len);
    }
}

/* Takes what `convert` gave: a result's capsule, an array, or NULL. */
static bool read_converted(PyObject *object, const tuff_argument_type *type, host_array *array,
                           tuff_argument *argument)
{
    if (object && PyCapsule_IsValid(object, "result"))
        *argument = tuff_result_value(PyCapsule_GetPointer(object, "result"));
    else if (object && PyObject_GetBuffer(object, &array->view, PyBUF_STRIDED) == 0)
        describe_array(type, array, argument);
    Py_XDECREF(object);
    return !PyErr_Occurred();
}

/* Plain arrays come and go with no Python code, which would cost more than the call itself. */
static PyObject *call(PyObject *self, PyObject *args)
{
    PyObject *program, *objects, *dtypes, *convert, *allocate, *result_dtypes;
    const char *name;
    if (!PyArg_ParseTuple(args, "OsO!O!OOO!", &program, &name, &PyTuple_Type, &objects,
                          &PyTuple_Type, &dtypes, &convert, &allocate, &PyTuple_Type,
                          &result_dtypes))
        return NULL;
    loaded *l = PyCapsule_GetPointer(program, "program");
    const tuff_function *f = l ? tuff_program_function(l->program, name) : NULL;
    const Py_ssize_t count = PyTuple_Size(objects);
    if (!f)
        return fail(self, "no function has that name");
    if ((size_t)count != f->argument_count || count != PyTuple_Size(dtypes))
        return PyErr_Format(PyExc_TypeError, "%s takes %zu arguments, not %zd", name,
                            f->argument_count, count);

    host_array *arrays = PyMem_Calloc(count, sizeof *arrays);
    tuff_argument *arguments = PyMem_Calloc(count, sizeof *arguments);
    tuff_call_result **results = PyMem_Calloc(f->result_count, sizeof(tuff_call_result *));
    bool is_ready = arrays && arguments && results;
    if (!is_ready)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; is_ready && i < count; i++) {
        PyObject *object = PyTuple_GetItem(objects, i);
        const tuff_argument_type *type = &f->arguments[i];
        if (type->kind == TUFF_ARGUMENT_MEMREF &&
            view_as_it_is(object, PyTuple_GetItem(dtypes, i), &arrays[i].view))
            describe_array(type, &arrays[i], &arguments[i]);
        else
            is_ready = read_converted(PyObject_CallFunction(convert, "nO", i, object), type,
                                      &arrays[i], &arguments[i]);
    }
    PyObject *list = NULL;
    PyThreadState *thread = is_ready ? enter(l) : NULL;
    if (thread) {
        tuff_error error;
        /* With no result to read, nothing later would report a kernel's failure. */
        const bool failed =
            tuff_call(l->instance, name, arguments, count, results, f->result_count, &error) ||
            (!f->result_count && tuff_instance_wait(l->instance, &error));
        leave(l, thread);
        list = failed || PyErr_Occurred() ? fail_at(self, &error) : PyList_New(0);
        for (Py_ssize_t i = 0; !failed && i < (Py_ssize_t)f->result_count; i++) {
            PyObject *dtype =
                i < PyTuple_Size(result_dtypes) ? PyTuple_GetItem(result_dtypes, i) : NULL;
            append(&list, give_result(self, results[i], program, allocate, dtype));
        }
    }
    for (Py_ssize_t i = 0; arrays && i < count; i++)
        PyBuffer_Release(&arrays[i].view);
    PyMem_Free(results);
    PyMem_Free(arguments);
    PyMem_Free(arrays);
    return list;
}

/* Memory is hashed in blocks, which the parts take in turn. A span's digest is the sum over all. */
static PyObject *digest(PyObject *self, PyObject *arguments)
{
    enum { BLOCK_BYTES = 1 << 19 };
    struct {
        uint64_t address, size, seed;
    } span;
    (void)self;
    const char *spans;
    Py_ssize_t size, part, parts, turn = 0;
    if (!PyArg_ParseTuple(arguments, "y#nn", &spans, &size, &part, &parts))
        return NULL;
    Py_ssize_t count = size / (Py_ssize_t)sizeof span;
    PyObject *digests = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(XXH128_hash_t));
    if (!digests)
        return NULL;
    char *rows = PyBytes_AsString(digests);
    PyThreadState *thread = PyEval_SaveThread();
    for (Py_ssize_t i = 0; i < count; i++) {
        XXH128_hash_t sum = {0, 0};
        memcpy(&span, spans + i * sizeof span, sizeof span);
        for (uint64_t at = 0; at < span.size; at += BLOCK_BYTES) {
            if (turn++ % parts != part)
                continue;
            XXH128_hash_t hash = XXH3_128bits_withSeed(
                (const void *)(uintptr_t)(span.address + at),
                span.size - at < BLOCK_BYTES ? span.size - at : BLOCK_BYTES, span.seed + at);
            sum = (XXH128_hash_t){sum.low64 + hash.low64, sum.high64 + hash.high64};
        }
        memcpy(rows + i * sizeof sum, &sum, sizeof sum);
    }
    PyEval_RestoreThread(thread);
    return digests;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef methods[] = {{"devices", devices, METH_NOARGS},
                                    {"open_device", open_device, METH_O},
                                    {"translate", translate, METH_VARARGS},
                                    {"load", load, METH_VARARGS},
                                    {"functions", functions, METH_O},
                                    {"call", call, METH_VARARGS},
                                    {"read", read_result, METH_VARARGS},
                                    {"digest", digest, METH_VARARGS},
                                    {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "tuff._core", NULL, -1, methods};
    PyObject *module = PyModule_Create(&definition);
    PyObject *error = module ? PyErr_NewException("tuff.Error", NULL, NULL) : NULL;
    if (!error || PyModule_AddObjectRef(module, "Error", error) < 0 ||
        PyModule_AddStringConstant(module, "release", tuff_release()) < 0)
        Py_CLEAR(module);
    Py_XDECREF(error);
    return module;
}
