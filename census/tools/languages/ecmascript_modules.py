"""Which file a JavaScript or TypeScript import means, by path, alias or workspace package."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from census.tools.languages.modules import Modules, folders_above, join_path

_SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_SCRIPT_SUFFIX = re.compile(r"\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"(^|/)(?:dist|build|lib)(?=/|$)")
# A tsconfig.json may have comments and trailing commas, so it is searched rather than parsed.
_ALIAS = re.compile(r'"([^"*]+)(\*?)"\s*:\s*\[\s*"([^"*]*)')
_BASE_URL = re.compile(r'"baseUrl"\s*:\s*"([^"]*)"')


def _package_name(manifest: str) -> str | None:
    try:
        package = json.loads(manifest)
    except (ValueError, RecursionError):
        return None
    name = package.get("name") if isinstance(package, dict) else None
    return name if isinstance(name, str) else None


class EcmaScriptModules(Modules):
    def _index(self, manifests: Mapping[str, str]) -> None:
        self._aliases: dict[str, list[tuple[str, bool, str]]] = defaultdict(list)
        for path, text in manifests.items():
            self._learn(*posixpath.split(path), text)

    def _learn(self, folder: str, name: str, text: str) -> None:
        if name.startswith(("tsconfig", "jsconfig")):
            base_url = _BASE_URL.search(text)
            base = join_path(folder, base_url[1]) if base_url else folder
            for prefix, star, target in _ALIAS.findall(text.partition('"paths"')[2].partition("}")[0]):
                self._aliases[folder].append((prefix, bool(star), join_path(base, target)))
            if base_url:
                self._aliases[folder].append(("", True, base))
        elif name == "package.json" and (package := _package_name(text)):
            self._packages.setdefault(package, folder)

    def _resolve(self, importer: str, module: str) -> str | None:
        return next(filter(None, map(self._script, self._script_stems(importer, module))), None)

    def outside_name(self, module: str) -> str:
        return f"?{module}" if module.startswith((".", "@/", "~/")) else module.removeprefix("node:")

    def _script_stems(self, importer: str, module: str) -> Iterable[str]:
        if module.startswith("."):
            yield join_path(posixpath.dirname(importer), module)
            return
        for folder in folders_above(importer):
            for prefix, star, target in self._aliases.get(folder, []):
                # A bare name under baseUrl is far more often a package than a file.
                if module == prefix or (star and module.startswith(prefix) and (prefix or "/" in module)):
                    yield join_path(target, module[len(prefix) :])
            if module.startswith(("@/", "~/", "#")):
                yield from (join_path(folder, root, module.lstrip("@~#/")) for root in ("src", ""))
        yield from self._in_packages(module, "src")
        yield from self._in_packages(module)

    def _script(self, stem: str) -> str | None:
        if stem in self._sources:
            return stem
        for base in dict.fromkeys([stem, _BUILT.sub(r"\1src", stem)]):
            for start in (_SCRIPT_SUFFIX.sub("", base), join_path(base, "index")):
                if found := next((start + e for e in _SCRIPT_ENDINGS if start + e in self._sources), None):
                    return found
        return None
