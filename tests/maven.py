"""Running the small Java programs under tests/java, with their dependencies from Maven Central."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

CACHE = Path(__file__).parents[1] / ".cache" / "maven"
# Named in full, so that the result does not depend on the installed Maven's default version.
BUILD_CLASSPATH = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"


def java_command(folder: Path, main_source: str) -> list[str]:
    """The command that runs the file `main_source` of `folder` on the classpath of its pom.xml.

    Without Java or Maven the test skips, or fails where GRAPHKIT_REQUIRE_SERVICES=1.
    """
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        reason = f"needs Java 25 and Maven, and found no {' and no '.join(missing)} on the PATH"
        if os.environ.get("GRAPHKIT_REQUIRE_SERVICES") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    folder = folder.resolve()
    return ["java", "-cp", _classpath(folder / "pom.xml"), str(folder / main_source)]


def _classpath(pom: Path) -> str:
    CACHE.mkdir(parents=True, exist_ok=True)
    saved = CACHE / f"{pom.parent.name}-{hashlib.sha256(pom.read_bytes()).hexdigest()[:16]}.classpath"
    with FileLock(saved.with_suffix(".lock")):
        # The jars lie in Maven's own repository, which can be emptied behind this cache.
        if not saved.exists() or not all(Path(jar).is_file() for jar in saved.read_text().split(os.pathsep)):
            saved.unlink(missing_ok=True)
            maven = subprocess.run(
                [shutil.which("mvn"), "-B", "-q", "-f", pom, BUILD_CLASSPATH, f"-Dmdep.outputFile={saved}"],
                capture_output=True,
                text=True,
            )
            if maven.returncode:
                pytest.fail(f"Maven could not resolve {pom}:\n{maven.stdout}{maven.stderr}", pytrace=False)
        return saved.read_text()
