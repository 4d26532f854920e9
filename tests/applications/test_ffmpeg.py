"""Each of ffmpeg's OpenCL filters, which work on images, against its software twin or a known result."""

import subprocess

import numpy as np
import pytest

WIDTH, HEIGHT = 160, 128
SIZE = f"{WIDTH}x{HEIGHT}"
PATTERN = f"testsrc2=size={SIZE}"
FRACTAL = f"mandelbrot=size={SIZE}"
NOISY = f"color=gray:size={SIZE},format=yuv444p,noise=alls=12"
OPENCL = ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]


def command(graph, frames):
    output = ["-frames:v", str(frames), "-f", "rawvideo", "-"]
    return ["ffmpeg", "-nostdin", "-xerror", "-v", "error", "-filter_complex", graph, *output]


def connect(sources, after_each, rest):
    inputs = "".join(f"{source},{after_each}[in{i}];" for i, source in enumerate(sources))
    return inputs + "".join(f"[in{i}]" for i in range(len(sources))) + rest


def on_host(graph, frames=2):
    output = subprocess.run(command(graph, frames), check=True, capture_output=True).stdout
    return np.frombuffer(output, np.uint8).astype(int)


@pytest.fixture
def on_device(run_on_refcl):
    def run(graph, pixel_format, frames=2):
        output = run_on_refcl(*command(f"{graph},hwdownload,format={pixel_format}", frames), *OPENCL)
        return np.frombuffer(output, np.uint8).astype(int)

    return run


# The filter, its options, the options of its software twin, its sources, and how far a byte may differ.
TWINS = [
    ("avgblur", "sizeX=2:sizeY=2", None, [PATTERN], 1),
    ("boxblur", "2:1", None, [PATTERN], 1),
    ("convolution", ":".join(["0 -1 0 -1 5 -1 0 -1 0"] * 3), None, [PATTERN], 1),
    ("dilation", "coordinates=255", None, [PATTERN], 0),
    ("erosion", "coordinates=255", None, [PATTERN], 0),
    ("overlay", "x=32:y=16", "x=32:y=16:format=yuv444", [PATTERN, "mandelbrot=size=64x64"], 0),
    ("prewitt", "scale=0.5", None, [PATTERN], 1),
    ("roberts", "scale=0.5", None, [PATTERN], 1),
    ("sobel", "scale=0.5", None, [PATTERN], 1),
    ("transpose", "dir=clock", None, [f"testsrc2=size={HEIGHT}x{WIDTH}"], 0),
    ("xfade", "wipeleft:duration=0.16:offset=0", None, [PATTERN, FRACTAL], 0),
]


@pytest.mark.parametrize(("name", "options", "twin_options", "sources", "tolerance"), TWINS, ids=[t[0] for t in TWINS])
def test_matches_its_software_twin(on_device, name, options, twin_options, sources, tolerance):
    actual = on_device(connect(sources, "format=yuv444p,hwupload", f"{name}_opencl={options}"), "yuv444p")
    expected = on_host(connect(sources, "format=yuv444p", f"{name}={twin_options or options}"))
    # The twins treat the border differently.
    difference = abs(actual - expected).reshape(-1, HEIGHT, WIDTH)[:, 3:-3, 3:-3]
    assert difference.max() <= tolerance


def test_unsharp_steepens_what_a_blur_softens(on_device):
    source = on_host(f"{FRACTAL},format=gray").reshape(-1, HEIGHT, WIDTH)
    upload = f"{FRACTAL},format=gray,hwupload"
    sharp = on_device(f"{upload},unsharp_opencl=luma_amount=1", "gray").reshape(source.shape)
    soft = on_device(f"{upload},unsharp_opencl=luma_amount=-1", "gray").reshape(source.shape)
    unclipped = (sharp > 0) & (sharp < 255)
    assert abs(sharp + soft - 2 * source)[unclipped].max() <= 1
    assert np.diff(soft).std() < np.diff(source).std() < np.diff(sharp).std()


def test_pad_frames_the_picture(on_device):
    source, options = "testsrc2=size=96x64,format=rgba", f"{WIDTH}:{HEIGHT}:16:8:red"
    actual = on_device(f"{source},hwupload,pad_opencl={options}", "rgba")
    assert np.array_equal(actual, on_host(f"{source},pad={options}"))


def test_nlmeans_removes_noise(on_device):
    noisy = on_host(NOISY, frames=1)
    clean = on_device(f"{NOISY},hwupload,nlmeans_opencl=s=20:p=3:r=5", "yuv444p", frames=1)
    assert abs(clean.mean() - noisy.mean()) < 1
    assert clean.std() < noisy.std() / 3


def test_colorkey_clears_one_colour(on_device):
    source = on_host(f"{PATTERN},format=rgba").reshape(-1, 4)
    keyed = on_device(f"{PATTERN},format=rgba,hwupload,colorkey_opencl=red:0.2", "rgba").reshape(-1, 4)
    distance = np.linalg.norm(source[:, :3] - [255, 0, 0], axis=1) / 255
    assert np.array_equal(keyed[:, :3], source[:, :3])
    assert set(keyed[distance < 0.19, 3]) == {0}
    assert set(keyed[distance > 0.21, 3]) == {255}


def test_remap_mirrors(on_device):
    maps = [f"nullsrc=size={SIZE},format=grayf32,geq=({position}+0.5)/65535" for position in ("W-1-X", "Y")]
    sources = [f"{PATTERN},format=rgba", *maps]
    actual = on_device(connect(sources, "hwupload", "remap_opencl=interp=near"), "rgba")
    assert np.array_equal(actual, on_host(f"{PATTERN},format=rgba,hflip"))


def test_tonemap_keeps_a_ramp_gray_and_rising(on_device):
    ramp = f"nullsrc=size={SIZE},format=yuv420p10,geq=64+4*X:512:512"
    hdr = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,format=p010"
    tonemap = "tonemap_opencl=tonemap=hable:t=bt709:m=bt709:p=bt709:format=nv12"
    luma, chroma = np.split(on_device(f"{ramp},{hdr},hwupload,{tonemap}", "nv12", frames=1), [WIDTH * HEIGHT])
    rows = luma.reshape(HEIGHT, WIDTH)
    assert (rows == rows[0]).all()
    assert (np.diff(rows) >= 0).all()
    assert rows[0, 0] == 16
    assert len(set(rows[0])) > 80
    # The filter takes 0.5 for neutral, which neither depth can hold exactly.
    assert abs(chroma - 128).max() <= 2


def test_deshake_steadies_a_shaking_picture(on_device):
    still = "life=size=44x34:seed=1,scale=352:272:flags=neighbor,gblur=1,trim=end_frame=1,loop=11:1,setpts=N/25/TB"
    shaking = f"{still},crop=256:192:8+4*mod(n\\,2):8,format=yuv420p"

    def motion(frames):
        middle = frames.reshape(6, -1, 256)[:, 40:150, 40:210]
        return abs(np.diff(middle, axis=0)).mean()

    steadied = on_device(f"{shaking},hwupload,deshake_opencl=adaptive_crop=0", "yuv420p", frames=6)
    assert motion(steadied) < 2 / 3 * motion(on_host(shaking, frames=6))


def test_programs_of_the_user(on_device, tmp_path):
    (tmp_path / "user.cl").write_text("""
        kernel void ramp(write_only image2d_t out, uint frame) {
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imagef(out, at, (float4)(at.x, at.y, frame, 255) / 255);
        }
        kernel void invert(write_only image2d_t out, uint frame, read_only image2d_t in) {
          int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_imagef(out, at, 1 - read_imagef(in, at));
        }""")
    graph = f"openclsrc=user.cl:ramp:size={SIZE}:format=rgba,program_opencl=user.cl:invert"
    frame, y, x = np.indices((2, HEIGHT, WIDTH))
    assert np.array_equal(on_device(graph, "rgba"), 255 - np.stack([x, y, frame, np.full_like(x, 255)], -1).ravel())
