"""clinfo makes every platform and device query, and builds a kernel."""

import re

import pytest

PLATFORMS = {
    "cpu": "refcl",
    "gpu": "refcl",
    "nvidia": "NVIDIA CUDA",
    "amd": "AMD Accelerated Parallel Processing",
    "intel": "Intel(R) OpenCL Graphics",
    "adreno": "QUALCOMM Snapdragon(TM)",
    "mali": "ARM Platform",
}


@pytest.mark.parametrize("device", PLATFORMS)
@pytest.mark.parametrize("mode", ["--human", "--raw"])
def test_no_query_fails(run_on_refcl, device, mode):
    output = run_on_refcl("clinfo", mode, call="refcl: clGetKernelWorkGroupInfo", REFCL_DEVICE=device).decode()
    assert re.search(rf"(Platform Name|CL_PLATFORM_NAME) +{re.escape(PLATFORMS[device])}$", output, re.MULTILINE)
    assert re.search(rf"(Device Type +|CL_DEVICE_TYPE +CL_DEVICE_TYPE_){'CPU' if device == 'cpu' else 'GPU'}", output)
    assert re.findall(r".*(?:: error |size mismatch|<error|<checkNull|Invalid).*", output) == []
