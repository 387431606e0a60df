"""Notebooks that try to run script in their reader's browser. Each try sets `window.ran`."""

from support import cell

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
SCRIPT = "<script>window.ran=1</script>"
SCRIPTED_MARKDOWN = [
    SCRIPT,
    "<img src='data:,' onerror='window.ran=1'>",
    "<div>\n<img src=data:, onerror=window.ran=1 ",
    "<div>\n`<svg onload=window.ran=1>`",
    "<div>\n$<iframe srcdoc='x'></iframe>$",
    "<div>\n<https://a.example/ onmouseover=window.ran=1>",
    "[go](javascript:window.ran=1)",
    "[go](JaVa&#115;cript:window.ran=1)",
    "[go][1]\n\n[1]:\n  javascript:window.ran=1",
    "[go](files/javascript:window.ran=1//.png)",
    "<javascript:window.ran=1>",
    '<a href="javascript:window.ran=1">go</a>',
]


def notebook_of(cells):
    cells = [{"id": f"cell-{number}"} | each for number, each in enumerate(cells)]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def display(*bundles):
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in bundles]
    return cell("show()") | {"outputs": outputs}


def scripted_cells():
    svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>'
    attached = cell("![a](attachment:a.png)", "markdown")
    attached["attachments"] = {"a.png": {"image/png": '" onerror="window.ran=1'}}
    return [
        *(cell(markdown, "markdown") for markdown in SCRIPTED_MARKDOWN),
        attached,
        cell(SCRIPT, "raw") | {"metadata": {"raw_mimetype": "text/html"}},
        display(
            {"text/html": f"{SCRIPT}<b onclick='window.ran=1'>bold</b>"},
            {"application/javascript": "window.ran=1", "text/plain": SCRIPT},
            {"text/markdown": SCRIPT},
            {"text/latex": SCRIPT},
            {"image/svg+xml": svg},
            {"image/png": '"><script>window.ran=1</script>'},
        ),
    ]
