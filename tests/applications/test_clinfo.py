"""clinfo makes every platform and device query, and builds a kernel."""

import re

import pytest


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("mode", ["--human", "--raw"])
def test_no_query_fails(run_on_refcl, device, mode):
    output = run_on_refcl("clinfo", mode, call="refcl: clGetKernelWorkGroupInfo", REFCL_DEVICE=device).decode()
    assert re.search(r"(Platform Name|CL_PLATFORM_NAME) +refcl$", output, re.MULTILINE)
    assert re.search(rf"(Device Type +|CL_DEVICE_TYPE +CL_DEVICE_TYPE_){device.upper()}", output)
    assert re.findall(r".*(?:: error |size mismatch|<error|<checkNull|Invalid).*", output) == []
