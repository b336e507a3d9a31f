"""Recognise a file's format from its content."""

import re
from dataclasses import replace

import chardet

from svmviz.data.dataset import DataError
from svmviz.data.files.delimited import read_delimited
from svmviz.data.files.libsvm import is_libsvm, read_libsvm
from svmviz.data.files.regular import count_lines
from svmviz.data.files.sheet import Sheet, quoted
from svmviz.data.files.weka import is_arff, read_arff
from svmviz.data.files.workbook import read_workbook
from svmviz.data.limits import MAX_LINES, check_shape

PLAIN_SAMPLE = 2**16  # bytes. Where none is above 127, the rest can tell no more.
_USE = "Use CSV, xlsx, LIBSVM text, .mat or ARFF."
_SAVE_V7 = "Save it again with save('-v7', 'data.mat', 'X', 'y')."
_OTHER_KINDS = {
    rb"MATLAB 7\.3|\x89HDF": f"an HDF5 or MATLAB 7.3 file. {_SAVE_V7}",
    rb"# Created by Octave|Octave-1-": f"in Octave's own format. {_SAVE_V7}",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain xlsx or CSV.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it first.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": f"a picture, not a table. {_USE}",
    rb"%PDF-": f"a PDF, not a table. {_USE}",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML, not a table. Download the raw file.",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': f"JSON, not a table. {_USE}",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Download the raw file.",
}


def read_sheet(
    content: bytes, encoding: str | None, header: bool | None, test: bool = False
) -> Sheet:
    """`test` asks for the test rows of a file that holds training rows as well."""
    if not content or content.isspace():
        raise DataError("The file is empty. Export the table again.")
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, content[:1000]):
            raise DataError(f"This is {kind}")
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return read_workbook(content, header)
    if content.startswith(b"MATLAB 5.0 MAT-file"):
        from svmviz.data.files.matlab import read_matlab  # SciPy is slow to import

        return read_matlab(content, test)
    telling = PLAIN_SAMPLE if content.isascii() else len(content)
    encoding = encoding or chardet.detect(content, max_bytes=telling)["encoding"]
    text = _as_utf8(content, encoding)
    if is_arff(text):
        sheet = read_arff(text)
    elif is_libsvm(text):
        sheet = read_libsvm(text)
    else:
        sheet = read_delimited(text, header)
    return replace(sheet, encoding=encoding)


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    """The text with no byte-order mark, and with lines that end in \\n or \\r\\n."""
    if encoding is None:
        raise DataError(f"This is binary data, not a table. {_USE}")
    try:
        is_plain = encoding == "ascii" and content.isascii()
        text = content if is_plain else content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise DataError(
            f"The text is not valid {encoding}. Choose its encoding, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise DataError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (lines := count_lines(text)) > MAX_LINES:
        check_shape(lines, 0)
    return text
