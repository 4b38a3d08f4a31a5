"""Fill a folder with the wheels that a first run installs: gather_wheels.py FOLDER UV UV_TAG.

The engine's is made from the one that is installed here, so that the test compiles nothing.
"""

import subprocess
import sys
import zipfile
from importlib.metadata import distribution, requires
from pathlib import Path

ENGINE = "llama-cpp-python"


def download(folder, *arguments):
    pip = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", "-d", folder]
    subprocess.run([*pip, *arguments], check=True)


def needs(name, extra=None):
    lines = (line.partition(";") for line in requires(name))
    return [need for need, _, when in lines if not when or (extra and extra in when)]


def pack_engine(folder):
    engine = distribution(ENGINE)
    tag = engine.read_text("WHEEL").partition("Tag: ")[2].split()[0]
    with zipfile.ZipFile(folder / f"llama_cpp_python-{engine.version}-{tag}.whl", "w") as wheel:
        for file in engine.files:
            if file.suffix != ".pyc" and ".." not in file.parts:
                wheel.write(file.locate(), file.as_posix())


def main(folder, uv_version, uv_tag):
    wanted = [it for it in needs("burnish", "serve") + needs(ENGINE) if not it.startswith(ENGINE)]
    stamp, content = folder / "gathered", repr((wanted, uv_version, distribution(ENGINE).version))
    if not stamp.exists() or stamp.read_text() != content:
        download(folder, "-c", "../constraints-dev.txt", *wanted)
        download(folder, "--no-deps", "--platform", uv_tag, f"uv=={uv_version}")
        pack_engine(folder)
        stamp.write_text(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
