"""Holds the Markdown pages to the source: their links, the names in them, and their examples.

A C block that defines main is compiled. If its first line is `// user/NAME.c` it is put on a disk
as NAME. On the pages in TRANSCRIBED, each `console` block is then typed at the shell. Its commands
must succeed, and print the lines shown, if any are; `...` and a time stand for whatever is there.
"""

import os
import re
import shlex
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote

from tests.sandbox import call, copy_tree, succeed
from tools.machine import BUILD, MODE, ROOT, Machine, slow

TRANSCRIBED = ("README.md", "docs/text/*.md", "docs/library.md", "docs/calls.md", "docs/testing.md",
               "docs/extending.md")
FOLDERS = ("kernel", "user", "mkfs", "tools", "tests", "docs", "labs", "gallery")
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```$", re.M | re.S)
FILES = sorted(path for top in (*FOLDERS, ".ci") for path in (ROOT / top).rglob("*")
               if path.is_file() and "__pycache__" not in path.parts)


class Page:
    def __init__(self, path):
        self.path = path
        self.name = path.relative_to(ROOT).as_posix()
        text = path.read_text(encoding="utf-8")
        self.fenced = FENCE.findall(text)
        self.prose = FENCE.sub("", text)
        self.spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def blocks(self, *languages):
        return [body for language, body in self.fenced if language in languages]

    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    def anchors(self):
        """As GitHub makes them from headings."""
        found = []
        for heading in re.findall(r"^#+ +(.*?) *$", self.prose, re.M):
            plain = re.sub(r"\]\([^)]*\)", "", heading).lower()
            slug = re.sub(r"[^\w -]", "", plain).replace(" ", "-")
            found.append(slug)
            yield slug if found.count(slug) == 1 else f"{slug}-{found.count(slug) - 1}"

    def programs(self):
        """Each whole program, with its name if it has one."""
        for source in self.blocks("c"):
            if re.search(r"^int main\(", source, re.M) and "#include" in source:
                named = re.match(r"// user/(?:tests/)?(\w+)\.c\n", source)
                yield named and named[1], source


PAGES = {path: Page(path) for path in [ROOT / "README.md", *FILES] if path.suffix == ".md"}
EXTENDING = PAGES[ROOT / "docs/extending.md"]


def make_variables(*names):
    lines = succeed("make", "-s", *(f"print-{name}" for name in names), cwd=ROOT).splitlines()
    return [shlex.split(line) for line in lines]


class References(unittest.TestCase):
    maxDiff = None

    def test_links(self):
        broken = []
        for page in PAGES.values():
            for link in page.links():
                if re.match(r"[a-z]+:", link):
                    continue
                file, _, anchor = unquote(link).partition("#")
                target = Path(os.path.normpath(page.path.parent / file)) if file else page.path
                if not target.exists() or (anchor and target in PAGES
                                           and anchor not in PAGES[target].anchors()):
                    broken.append(f"{page.name}: {link}")
        self.assertEqual(broken, [])

    def test_files(self):
        """Paths with a word in capitals, xv6's /_NAME, and files that a page shows are exempt."""
        missing = []
        for page in PAGES.values():
            shown = "".join(body for _, body in page.fenced)
            for span in page.spans:
                if (re.fullmatch(rf"({'|'.join(FOLDERS)})/[\w./-]*", span)
                        and not re.search(r"[A-Z]{2}|\.\.\.|/_", span.replace("README", ""))
                        and not any((ROOT / top / span).exists() for top in (".", "user/compat"))
                        and span not in shown):
                    missing.append(f"{page.name}: {span}")
        self.assertEqual(missing, [])

    def test_symbols(self):
        """Each struct, enum and lower_case_name is in the source, or in a block on its page."""
        sources = [path for path in [*FILES, ROOT / "Makefile", ROOT / "kernel.ld"]
                   if path.suffix != ".md"]
        words = {path.stem for path in sources}
        for path in sources:
            words.update(re.findall(r"\w+", path.read_text(errors="replace")))
        missing = []
        for page in PAGES.values():
            shown = set(re.findall(r"\w+", "".join(body for _, body in page.fenced)))
            for span in page.spans:
                symbol = re.fullmatch(r"(?:struct|enum) (\w+)|([a-z]+(?:_[a-z0-9]+)+)(?:\(.*\))?",
                                      span)
                if symbol and (symbol[1] or symbol[2]) not in words | shown:
                    missing.append(f"{page.name}: {span}")
        self.assertEqual(missing, [])

    def test_make_targets(self):
        database = call("make", "-npq", "FORCE", cwd=ROOT).stdout
        targets = set(re.findall(r"^([a-z][\w./-]*):(?!=)", database, re.M))
        self.assertIn("qemu", targets)
        missing = []
        for page in PAGES.values():
            for line in page.spans + "".join(page.blocks("sh", "console")).splitlines():
                command = re.match(r"(?:\$ )?make((?: +[a-z][a-z0-9_.-]*(?= |$))+)", line)
                missing += [f"{page.name}: make {word}"
                            for word in (command[1].split() if command else [])
                            if word not in targets]
        self.assertEqual(missing, [])

    def test_table_of_locks(self):
        table = PAGES[ROOT / "docs/text/3-deadlock.md"].prose
        listed = set(re.findall(r"^\|[\w -]*\| `([^`]+)` \| `kernel/", table, re.M))
        made = {name for path in FILES
                if ROOT / "kernel" in path.parents and ROOT / "kernel/debug" not in path.parents
                for name in re.findall(r'(?:spin|sleep)lock_init\([^,]+, "([^"]+)"',
                                       path.read_text())}
        self.assertEqual(listed, made)


def apply_changes(page, tree):
    """A page's `diff` blocks add lines, each run after a line that is quoted, or at the end."""
    changed = []
    for change in re.split(r"^\+\+\+ ", "".join(page.blocks("diff")), flags=re.M)[1:]:
        name, *lines = change.splitlines()
        path = tree / name
        text = path.read_text().splitlines() if path.exists() else []
        place = len(text)
        if lines[0].startswith(" "):
            quoted = lines.pop(0)[1:]
            assert quoted in text, f"{page.name} quotes a line that {name} lacks: {quoted}"
            place = text.index(quoted) + 1
        text[place:place] = [line[1:] for line in lines]
        path.write_text("\n".join(text) + "\n")
        changed.append(name)
    return changed


class Examples(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="rouse-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def check_transcripts(self, guest, page):
        for block in page.blocks("console"):
            for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, shown = step.partition("\n")
                output = guest.run(command)
                self.assertEqual(guest.status, 0, f"{page.name}: {command}\n{output}")
                if shown:
                    pattern = re.escape(shown).replace(r"\.\.\.", ".*")
                    pattern = re.sub(r"\d+(?=\\ [mn]s\b)", r"\\d+", pattern)
                    self.assertRegex(output, rf"(?s)\A{pattern}\Z", f"{page.name}: {command}")

    def test_programs(self):
        compiler, flags, link = make_variables("CROSS_CC", "USER_CFLAGS", "CROSS_LDFLAGS")
        pages = [page for page in PAGES.values() if page is not EXTENDING]
        programs = {}
        for page in pages:
            for name, source in page.programs():
                binary = self.folder / (name or "unnamed")
                binary.with_suffix(".c").write_text(f'#line 1 "example in {page.name}"\n{source}')
                succeed(*compiler, *flags, "-Werror", *link, "-T", "user/user.ld", "-z",
                        "noexecstack", binary.with_suffix(".c"), BUILD / "libcheck.a",
                        BUILD / "libuser.a", "-o", binary, cwd=ROOT)
                if name:
                    programs[name] = binary
        transcribed = {path for pattern in TRANSCRIBED for path in ROOT.glob(pattern)}
        with Machine(harts=1, files=programs) as guest:
            for page in pages:
                if page.path in transcribed:
                    self.check_transcripts(guest, page)

    def extended_tree(self):
        tree = copy_tree(self.folder / "tree")
        changed = apply_changes(EXTENDING, tree)
        for name, source in EXTENDING.programs():
            (tree / f"user/{name}.c").write_text(source)
            changed.append(f"user/{name}.c")
        return tree, changed

    def test_extensions_compile(self):
        tree, changed = self.extended_tree()
        compiler, kernel, user = make_variables("CROSS_CC", "KERNEL_CFLAGS", "USER_CFLAGS")
        for top, flags in ("kernel/", kernel), ("user/", user):
            sources = [name for name in changed if name.startswith(top) and name.endswith(".c")]
            succeed(*compiler, *flags, "-Werror", "-fsyntax-only", *sources, cwd=tree)

    @slow
    def test_extensions_run(self):
        tree, _ = self.extended_tree()
        kernel = f"build/{MODE}/kernel"
        programs = [f"build/user/{name}" for name, _ in EXTENDING.programs()]
        succeed("make", "-j2", kernel, *programs, cwd=tree)
        with Machine(harts=1, kernel=tree / kernel,
                     files=[tree / program for program in programs]) as guest:
            self.check_transcripts(guest, EXTENDING)
