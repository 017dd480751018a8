"""A prefetch for compiled loops whose reads are scattered over more memory than the cache."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start loading the item at `offset` in a contiguous array. Past its end, nothing happens."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), pointer)
        read, keep, data = flag(0), flag(3), flag(1)
        builder.call(function, [address, read, keep, data])

    return numba.void(array, numba.intp), generate
