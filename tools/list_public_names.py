"""Usage: list_public_names.py CHECKOUT. Prints what a release's modules define, which every later release must keep.

Each line has a module, a name or a class's member, and a function's parameters.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path


def definitions(body: list[ast.stmt], owner: str = "") -> Iterator[str]:
    for node in body:
        match node:
            case ast.FunctionDef(name=name, args=arguments) if not name.startswith("_") or name == "__init__":
                parameters = [each.arg for each in arguments.args]
                parameters += ["*"] * bool(arguments.kwonlyargs) + [each.arg for each in arguments.kwonlyargs]
                yield " ".join([owner + name, *(each for each in parameters if each not in ("self", "cls"))])
            case ast.ClassDef(name=name) if not name.startswith("_"):
                yield owner + name
                yield from definitions(node.body, f"{owner}{name}.")
            case ast.Assign() | ast.AnnAssign():
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = (part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name))
                yield from (owner + name for name in names if not name.startswith("_"))


def main(root: Path) -> None:
    for path in sorted(path for folder in ("components", "kubewright") for path in (root / folder).rglob("*.py")):
        # The guest's programs run inside the lab's machines, and are no modules of the package.
        if "guest" not in path.parts and path.name != "__main__.py":
            module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            for line in dict.fromkeys(definitions(ast.parse(path.read_bytes()).body)):
                print(module, line)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
