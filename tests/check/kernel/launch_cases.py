"""launch_cases.py FILE: runs each kernel of a file once, as 4 groups of 16 work-items.

An argument's name says what it gets; see Arguments. Prints the kernels that did not set all of `checked`.
"""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

ITEMS = 64
GROUP = 16
MACROS = "-DID=((int)get_global_id(0)) -DLID=((int)get_local_id(0)) -DGROUP=((int)get_group_id(0))"
FLAGS = cl.mem_flags
SVM = cl.svm_mem_flags


class Arguments:
    """Unless it says otherwise, each has one int for each work-item."""

    def __init__(self, queue):
        self.queue = queue
        self.context = queue.context
        self.made = {}

    def get(self, name):
        if name not in self.made:
            self.made[name] = getattr(self, "make_" + name.rstrip("2"))()
        return self.made[name]

    def buffer(self, data, flags=FLAGS.READ_WRITE):
        return cl.Buffer(self.context, flags | FLAGS.COPY_HOST_PTR, hostbuf=data.astype(np.int32))

    def image(self, flags=0, pixels=None):
        rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        return cl.Image(self.context, FLAGS.READ_WRITE | flags, rgba, (8, 8), hostbuf=pixels)

    def make_out(self):
        return cl.Buffer(self.context, FLAGS.READ_WRITE, 4 * ITEMS)

    make_checked = make_out

    def make_in(self):
        return self.buffer(np.arange(ITEMS))

    def make_zeros(self):
        return self.buffer(np.zeros(ITEMS))

    def make_alias(self):
        return self.get("zeros")

    def make_small(self):
        return self.buffer(np.zeros(4))

    def make_sub(self):
        return self.buffer(np.zeros(3 * ITEMS)).get_sub_region(4 * ITEMS, 4 * ITEMS)

    def make_readable(self):
        return self.buffer(np.zeros(ITEMS), FLAGS.READ_ONLY)

    def make_writable(self):
        return self.buffer(np.zeros(ITEMS), FLAGS.WRITE_ONLY)

    def make_borrowed(self):
        return cl.Buffer(self.context, FLAGS.READ_WRITE | FLAGS.USE_HOST_PTR, hostbuf=np.zeros(ITEMS, np.int32))

    def make_null(self):
        return None

    def make_scratch(self):
        return cl.LocalMemory(4 * GROUP)

    def make_block(self):
        """Its size is the alignment of local arguments."""
        return cl.LocalMemory(128)

    def make_svm(self):
        return cl.SVM(cl.svm_empty(self.context, SVM.READ_WRITE, ITEMS, np.int32))

    def make_fine(self):
        return cl.SVM(cl.svm_empty(self.context, SVM.READ_WRITE | SVM.SVM_FINE_GRAIN_BUFFER, ITEMS, np.int32))

    def make_links(self):
        """The address of `svm`, in other SVM."""
        links = self.make_fine()
        links.mem.view(np.uint64)[0] = self.get("svm").mem.ctypes.data
        return links

    def make_canvas(self):
        return self.image()

    def make_labels(self):
        integers = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
        return cl.Image(self.context, FLAGS.COPY_HOST_PTR, integers, (8, 8), hostbuf=np.ones((8, 8, 4), np.uint8))

    def make_view(self):
        """An image on the bytes of `zeros`."""
        integers = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
        return cl.Image(self.context, FLAGS.READ_WRITE, integers, (ITEMS,), buffer=self.get("zeros"))

    def make_same(self):
        return self.get("picture")

    def make_picture(self):
        return self.image(FLAGS.COPY_HOST_PTR, np.ones((8, 8, 4), np.float32))


def build(context, path):
    """By way of a binary, which must hold all that the checks need."""
    options = f"-cl-std=CL3.0 -cl-kernel-arg-info -w -I {path.parent} {MACROS}"
    source = cl.Program(context, path.read_text()).build(options, cache_dir=False)
    names = {
        kernel.function_name: [kernel.get_arg_info(i, cl.kernel_arg_info.NAME) for i in range(kernel.num_args)]
        for kernel in source.all_kernels()
    }
    return cl.Program(context, context.devices, source.binaries).build(), names


def main(path):
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    program, kernels = build(queue.context, path)
    for name, parameters in kernels.items():
        arguments = Arguments(queue)
        kernel = cl.Kernel(program, name)
        for index, parameter in enumerate(parameters):
            kernel.set_arg(index, arguments.get(parameter))
        cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), (GROUP,)).wait()
        if "checked" in parameters:
            results = np.empty(ITEMS, np.int32)
            cl.enqueue_copy(queue, results, arguments.get("checked"))
            if not results.all():
                print(name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
