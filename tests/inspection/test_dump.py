"""With --dump, a finding names a file that can be opened, and that has the finding's line."""

import re
from pathlib import Path

import pytest

BUG = "data[get_global_id(0) + 1] = 0;"
KERNEL = f"// kernel void not_this(void)\nkernel void shift(global int* data) {{\n  {BUG}\n}}\n"
RUN = "launch(build(SOURCE).shift)"


def dumped_place(project, application):
    ((file, line, text),) = project.places_of_findings(application, "--dump", "dumps")
    assert file.read_text().splitlines()[line - 1].strip() == text == BUG
    return str(file.relative_to(project.folder)), line


def is_dump(name):
    return re.fullmatch(r"dumps/shift-[0-9a-f]{12}\.cl", name)


def test_without_it_a_finding_names_no_file(project):
    project.write("shift.cl", KERNEL)
    for options in "", "-g":
        application = project.application("launch(build(SOURCE, OPTIONS).shift)", SOURCE=KERNEL, OPTIONS=options)
        assert project.places_of_findings(application) == [(Path("<source>"), 3, BUG)]


def test_a_source_is_written_once_with_each_set_of_options(project):
    code = "for options in '-D A=1', '-D A=2', '-D A=1': launch(build(SOURCE, options).shift)"
    name, line = dumped_place(project, project.application(code, SOURCE=KERNEL))
    assert is_dump(name)
    assert line == 3
    assert (project.folder / name).read_text() == KERNEL
    options = (project.folder / name).with_suffix(".options").read_text().splitlines()
    assert [line.split()[:2] for line in options] == [["-D", "A=1"], ["-D", "A=2"]]
    assert len(list((project.folder / "dumps").iterdir())) == 2


def test_a_source_that_does_not_build_is_written_too(project):
    application = project.application("build(SOURCE)", SOURCE="kernel void broken() { oops }")
    project.run("refcl", "run", "--dump", "dumps", "--", *application, status=1)
    (file,) = project.folder.glob("dumps/broken-*.cl")
    assert file.read_text() == "kernel void broken() { oops }"


def test_the_name_lasts_through_both_caches_and_the_dump_is_written_again(project):
    del project.environment["PYOPENCL_NO_CACHE"]
    application = project.application(RUN, SOURCE=KERNEL)
    first = dumped_place(project, application)
    (project.folder / first[0]).unlink()
    assert dumped_place(project, application) == first
    project.environment["PYOPENCL_NO_CACHE"] = "1"
    assert dumped_place(project, application) == first
    assert project.places_of_findings(application)[0][0] == Path("<source>")


def test_linked_programs_and_embedded_headers_each_have_a_name(project):
    application = project.application(
        """
        header = cl.Program(context, HEADER)
        objects = [cl.Program(context, text).compile(headers=[("lib/spill.h", header)]) for text in (MAIN, HELPER)]
        launch(cl.link_program(context, objects).all)
        """,
        HEADER="static void spill(global int* p) { p[7] = 1; }\n",
        HELPER='#include "lib/spill.h"\nvoid help(global int* p) { p[8] = 2; spill(p); }\n',
        MAIN="void help(global int* p);\nkernel void all(global int* p) { p[9] = 3; help(p); }\n",
    )
    places = project.places_of_findings(application, "--dump", "dumps")
    assert len({file for file, _, _ in places}) == 3
    assert "spill.h" in {file.name for file, _, _ in places}
    assert all(file.read_text().splitlines()[line - 1] == text for file, line, text in places)


@pytest.mark.parametrize(
    "source",
    [
        KERNEL,
        "#define N 4\n\n" + KERNEL + "void more(void) {}",
        "#define N 4\n#line 1\n" + KERNEL,
        '#include "cl/a.cl"',
    ],
    ids=["whole", "part", "renumbered", "included"],
)
def test_the_text_of_a_file_is_named_by_that_file(project, source):
    project.write("cl/a.cl", KERNEL.replace("\n", "\r\n"))
    assert dumped_place(project, project.application(RUN, SOURCE=source)) == ("cl/a.cl", 3)


def test_a_file_is_not_named_if_its_text_differs_or_another_has_the_same(project):
    application = project.application(RUN, SOURCE=KERNEL)
    project.write("a.cl", KERNEL.replace("not_this", "nor_this"))
    assert is_dump(dumped_place(project, application)[0])
    project.write("a.cl", KERNEL)
    project.write("b.cl", KERNEL)
    assert is_dump(dumped_place(project, application)[0])
    assert dumped_place(project, [*application, "b.cl"]) == ("b.cl", 3)


def test_a_copy_in_a_build_folder_gives_way_to_the_original(project):
    project.write("build/CMakeCache.txt", "")
    project.write("build/a.cl", KERNEL)
    project.write("src/a.cl", KERNEL)
    assert dumped_place(project, project.application(RUN, SOURCE=KERNEL)) == ("src/a.cl", 3)


def test_a_line_directive_keeps_its_name_and_numbers(project):
    name, line = dumped_place(project, project.application(RUN, SOURCE='#line 40 "../made/up.cl"\n' + KERNEL))
    assert re.fullmatch(r"dumps/[0-9a-f]{12}/up\.cl", name)
    assert line == 42
    name, line = dumped_place(project, project.application(RUN, SOURCE="#line 40\n" + KERNEL))
    assert is_dump(name)
    assert line == 4


def test_a_folder_that_cannot_be_made_is_refused(project):
    project.write("taken", "text")
    assert "name another folder with --dump" in project.run("refcl", "run", "--dump", "taken", "--", "true", status=2)
    assert (project.folder / "taken").read_text() == "text"
