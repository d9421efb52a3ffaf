"""Loads a SavedModel through TensorFlow's C library, as TF Serving does, and scores one text.

Standard input holds JSON: the `text`, and the names of the `input` and `output` tensors.
"""

import ctypes
import importlib.util
import json
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

STRING, STRING_BYTES = 7, 24
folder = Path(importlib.util.find_spec("tensorflow").origin).parent
ctypes.CDLL(next(folder.glob("libtensorflow_framework*2*")), ctypes.RTLD_GLOBAL)
library = ctypes.CDLL(next(folder.glob("libtensorflow_cc*2*")))


class Port(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def call(name, *arguments, result=c_void_p):
    function = getattr(library, f"TF_{name}")
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def checked(name, *arguments):
    status = call("NewStatus")
    value = call(name, *arguments, status)
    if call("GetCode", status, result=c_int):
        sys.exit(call("Message", status, result=c_char_p).decode())
    return value


def port(name):
    operation, index = name.split(":")
    return byref(Port(call("GraphOperationByName", graph, operation.encode()), int(index)))


request, graph, tags = json.load(sys.stdin), call("NewGraph"), byref(c_char_p(b"serve"))
options, path = call("NewSessionOptions"), sys.argv[1].encode()
session = checked("LoadSessionFromSavedModel", options, None, path, tags, 1, graph, None)
texts = call("AllocateTensor", STRING, byref(c_int64(1)), 1, c_size_t(STRING_BYTES))
text, cell, scores = request["text"].encode(), call("TensorData", texts), c_void_p()
call("StringInit", cell)
call("StringCopy", cell, text, c_size_t(len(text)))
feed, fetch = (port(request["input"]), byref(texts), 1), (port(request["output"]), byref(scores), 1)
checked("SessionRun", session, None, *feed, *fetch, None, 0, None)
size = call("TensorElementCount", scores, result=c_int64)
print(json.dumps(call("TensorData", scores, result=POINTER(c_float))[:size]))
