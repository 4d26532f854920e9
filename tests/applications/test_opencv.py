"""OpenCV's operations on a UMat, which are OpenCL kernels, against the same operations on the host."""

import os

# OpenCV takes only a GPU by default, and hides OpenCL's errors by falling back to the host.
os.environ.setdefault("REFCL_DEVICE", "gpu")
os.environ |= {"OPENCV_OPENCL_RAISE_ERROR": "1", "OPENCV_OPENCL_ABORT_ON_BUILD_ERROR": "1"}

import cv2
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("launches_kernels")

cv2.setNumThreads(1)
NOISE = np.random.default_rng(0).integers(256, size=(24, 32, 3), dtype=np.uint8)
COLOUR = cv2.resize(NOISE, (256, 192), interpolation=cv2.INTER_CUBIC)
GRAY = COLOUR[..., 0].copy()
SHIFTED = np.roll(GRAY, 2, axis=1)
REAL = GRAY.astype(np.float32) / 255 + 0.1
OTHER = REAL[::-1].copy()
ROTATION = cv2.getRotationMatrix2D((128, 96), 30, 0.9)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))

# The function, its arrays, and how far an element may be from the host's.
OPERATIONS = {
    "add_weighted": (lambda a, b: cv2.addWeighted(a, 0.25, b, 0.5, 3), [GRAY, SHIFTED], 1),
    "divide_double": (cv2.divide, [REAL.astype(float), OTHER.astype(float)], 1e-14),
    "compare": (lambda a, b: cv2.compare(a, b, cv2.CMP_GT), [GRAY, SHIFTED], 0),
    "exp": (cv2.exp, [REAL], 1e-5),
    "pow": (lambda a: cv2.pow(a, 1.7), [REAL], 1e-5),
    "magnitude": (cv2.magnitude, [REAL, OTHER], 1e-6),
    "sum": (cv2.sumElems, [COLOUR], 0),
    "count_non_zero": (cv2.countNonZero, [GRAY // 128], 0),
    "min_max": (lambda a: cv2.minMaxLoc(a)[:2], [REAL], 0),
    "mean_and_deviation": (lambda a, mask: cv2.meanStdDev(a, mask=mask)[1], [GRAY, SHIFTED // 128], 1e-3),
    "reduce": (lambda a: cv2.reduce(a, 1, cv2.REDUCE_SUM), [REAL], 1e-3),
    "transpose": (cv2.transpose, [COLOUR], 0),
    "flip": (lambda a: cv2.flip(a, -1), [COLOUR], 0),
    "look_up_table": (cv2.LUT, [GRAY, np.arange(256, dtype=np.uint8)[::-1].copy()], 0),
    "gemm": (lambda a, b, c: cv2.gemm(a, b, 1, c, 0.5), [REAL[:, :192], OTHER, REAL], 1e-3),
    "dft": (lambda a: cv2.dft(a, flags=cv2.DFT_SCALE | cv2.DFT_COMPLEX_OUTPUT), [REAL], 1e-5),
    "to_gray": (lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2GRAY), [COLOUR], 1),
    "to_lab": (lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2Lab), [COLOUR], 1),
    "threshold": (lambda a: cv2.threshold(a, 100, 255, cv2.THRESH_TOZERO)[1], [GRAY], 0),
    "gaussian_blur": (lambda a: cv2.GaussianBlur(a, (7, 7), 1.5), [COLOUR], 2),
    "box_filter": (lambda a: cv2.blur(a, (5, 5)), [GRAY], 1),
    "median_blur": (lambda a: cv2.medianBlur(a, 5), [GRAY], 0),
    "bilateral_filter": (lambda a: cv2.bilateralFilter(a, 5, 30, 3), [GRAY], 1),
    "filter_2d": (lambda a: cv2.filter2D(a, -1, DISC / 17), [REAL], 1e-5),
    "sobel": (lambda a: cv2.Sobel(a, cv2.CV_32F, 1, 0), [GRAY], 0),
    "dilate": (lambda a: cv2.dilate(a, DISC), [GRAY], 0),
    "resize": (lambda a: cv2.resize(a, (333, 217)), [COLOUR], 1),
    "pyramid_down": (cv2.pyrDown, [COLOUR], 1),
    "warp_affine": (lambda a: cv2.warpAffine(a, ROTATION, (256, 192)), [REAL], 0.05),
    "integral": (cv2.integral, [GRAY], 0),
    "equalize_histogram": (cv2.equalizeHist, [GRAY], 1),
    "clahe": (lambda a: cv2.createCLAHE().apply(a), [GRAY], 1),
    "canny": (lambda a: cv2.Canny(a, 50, 150), [GRAY], 0),
    "harris": (lambda a: cv2.cornerHarris(a, 3, 3, 0.04), [REAL], 1e-6),
    "match_template": (lambda a, b: cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED), [REAL, REAL[8:24, 8:24]], 5e-3),
    "fast_corners": (lambda a: sorted(k.pt for k in cv2.FastFeatureDetector_create(20).detect(a)), [GRAY], 0),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_matches_the_host(name):
    function, arrays, tolerance = OPERATIONS[name]
    result = function(*(cv2.UMat(array.copy()) for array in arrays))
    actual = result.get() if isinstance(result, cv2.UMat) else result
    np.testing.assert_allclose(np.asarray(actual, float), function(*arrays), rtol=0, atol=tolerance)


def test_optical_flow_finds_the_shift():
    flow = cv2.calcOpticalFlowFarneback(cv2.UMat(GRAY), cv2.UMat(SHIFTED), None, 0.5, 2, 15, 3, 5, 1.1, 0).get()
    np.testing.assert_allclose(np.median(flow, axis=(0, 1)), [2, 0], atol=0.05)


def test_tracking_through_images_finds_the_shift():
    points = np.mgrid[40:220:30, 40:160:30].reshape(2, 1, -1).T.astype(np.float32).reshape(1, -1, 2)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(cv2.UMat(GRAY), cv2.UMat(SHIFTED), cv2.UMat(points.copy()), None)
    assert found.get().all()
    np.testing.assert_allclose(moved.get(), points + np.array([2, 0]), atol=0.05)
