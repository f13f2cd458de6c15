"""Which file or package an import means, in each family of languages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

_SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_SCRIPT_SUFFIX = re.compile(r"\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"(^|/)(?:dist|build|lib)(?=/|$)")
_PACKAGE_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
_ALIAS = re.compile(r'"([^"*]+)(\*?)"\s*:\s*\[\s*"([^"*]*)')
_BASE_URL = re.compile(r'"baseUrl"\s*:\s*"([^"]*)"')
_GO_MODULE = re.compile(r"^module[ \t]+\"?([^\s\"]+)", re.MULTILINE)
_GO_DECLARATION = re.compile(
    rb"\n(?:func (?:\((?:\w+ )?\*?(\w+)[^)\n]*\) )?(\w+)"
    rb"|(?:type|var|const) (?:(\w+)|\(((?:[^\n]|\n(?!\)))*+)))"
)
_GO_GROUPED = re.compile(rb"^(?:\t| {2,4})(\w+)", re.MULTILINE)


def distance(path: str, other: str) -> tuple[int, int]:
    """The steps up from `other`, and then down, that lead to `path`."""
    mine, theirs = path.split("/"), other.split("/")
    shared = len(posixpath.commonprefix([mine, theirs]))
    return len(theirs) - shared, len(mine) - shared


def _folders_above(path: str) -> Iterable[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def _join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


class Modules:
    def __init__(self, sources: Mapping[str, bytes], manifests: Mapping[str, str]) -> None:
        self._sources = sources
        self._folders: dict[str, list[str]] = defaultdict(list)
        self._python: dict[str, list[str]] = defaultdict(list)
        for path in sources:
            self._folders[posixpath.dirname(path)].append(path)
        for stem in dict.fromkeys(
            stem for path in sources if path.endswith(".py") for stem in [path[:-3], *_folders_above(path)]
        ):
            self._python[posixpath.basename(stem)].append(stem)
        self._packages: dict[str, str] = {}
        self._aliases: dict[str, list[tuple[str, bool, str]]] = defaultdict(list)
        for path, text in manifests.items():
            self._learn(*posixpath.split(path), text)
        self.resolve = cache(self._resolve)
        self._go_declarations = cache(self._declared_in)

    def _learn(self, folder: str, name: str, text: str) -> None:
        if name.startswith(("tsconfig", "jsconfig")):
            base_url = _BASE_URL.search(text)
            base = _join(folder, base_url[1]) if base_url else folder
            for prefix, star, target in _ALIAS.findall(text.partition('"paths"')[2].partition("}")[0]):
                self._aliases[folder].append((prefix, bool(star), _join(base, target)))
            if base_url:
                self._aliases[folder].append(("", True, base))
        elif found := (_GO_MODULE if name == "go.mod" else _PACKAGE_NAME).search(text):
            self._packages.setdefault(found[1], folder)

    def _resolve(self, importer: str, module: str) -> str | None:
        """The path of a file or a folder, or None for something outside the repository."""
        if importer.endswith(".py"):
            return self._python_module(importer, module)
        if importer.endswith(".go"):
            return next((path for path in self._in_packages(module) if path in self._folders), None)
        return next(filter(None, map(self._script, self._script_stems(importer, module))), None)

    def _in_packages(self, module: str, inside: str = "") -> Iterable[str]:
        for name in [module, *_folders_above(module)]:
            if name in self._packages:
                yield _join(self._packages[name], inside, module[len(name) + 1 :])

    def _script_stems(self, importer: str, module: str) -> Iterable[str]:
        if module.startswith("."):
            yield _join(posixpath.dirname(importer), module)
            return
        for folder in _folders_above(importer):
            for prefix, star, target in self._aliases.get(folder, []):
                # A bare name under baseUrl is far more often a package than a file.
                if module == prefix or (star and module.startswith(prefix) and (prefix or "/" in module)):
                    yield _join(target, module[len(prefix) :])
            if module.startswith(("@/", "~/", "#")):
                yield from (_join(folder, root, module.lstrip("@~#/")) for root in ("src", ""))
        yield from self._in_packages(module, "src")
        yield from self._in_packages(module)

    def _script(self, stem: str) -> str | None:
        if stem in self._sources:
            return stem
        for base in dict.fromkeys([stem, _BUILT.sub(r"\1src", stem)]):
            for start in (_SCRIPT_SUFFIX.sub("", base), _join(base, "index")):
                if found := next((start + e for e in _SCRIPT_ENDINGS if start + e in self._sources), None):
                    return found
        return None

    def _python_module(self, importer: str, module: str) -> str | None:
        name = module.lstrip(".")
        relative = name.replace(".", "/")
        if dots := len(module) - len(name):
            return self._python_file(_join(posixpath.dirname(importer), *[".."] * (dots - 1), relative))
        found = []
        for stem in self._python.get(posixpath.basename(relative), []):
            root = stem.removesuffix(relative)
            if root == stem or root[-1:] not in ("", "/"):
                continue
            path = self._python_file(stem)
            if path and path != importer and self._is_python_root(root, importer, relative, path):
                found.append(path)
        return min(found, key=lambda path: distance(path, importer), default=None)

    def _is_python_root(self, root: str, importer: str, relative: str, path: str) -> bool:
        """Whether a folder can be on the import path. If not, a file there only shares a library's name."""
        if root and f"{root}__init__.py" in self._sources and not root.endswith("src/"):
            return False
        if f"{root}{relative.partition('/')[0]}/__init__.py" in self._sources:
            return True
        if path not in self._sources and "/" not in relative:
            return False
        return importer.startswith(root) or root.endswith("src/") or relative.count("/") > 1

    def _python_file(self, stem: str) -> str | None:
        for path in (_join(stem, "__init__.py"), f"{stem}.py"):
            if path in self._sources:
                return path
        return stem if stem in self._python.get(posixpath.basename(stem), []) else None

    def submodule(self, package: str, name: str) -> str | None:
        return self._python_file(_join(package.removesuffix("__init__.py"), name))

    def declaring(self, package: str, name: str) -> list[str]:
        """The files of a Go package that seem to declare `name` or `Type.Method`, found without parsing."""
        type_, _, member = name.rpartition(".")
        return self._go_declarations(package).get(type_, {}).get(member, [])

    def methods(self, package: str, type_: str) -> list[str]:
        return list(self._go_declarations(package).get(type_, {})) if type_ else []

    def _declared_in(self, package: str) -> dict[str, dict[str, list[str]]]:
        found: dict[str, dict[str, list[str]]] = {}
        for path in self._folders.get(package, []):
            declarations = _GO_DECLARATION.findall(self._sources[path]) if path.endswith(".go") else []
            for receiver, function, single, group in declarations:
                for name in _GO_GROUPED.findall(group) or [function or single]:
                    found.setdefault(receiver.decode(), {}).setdefault(name.decode(), []).append(path)
        return found
