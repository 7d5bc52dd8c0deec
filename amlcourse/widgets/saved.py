"""The still that stands in for an explorer when a saved notebook is reopened in JupyterLab.

Serves every lecture.
"""

import base64
from html import escape

# JupyterLab always prefers a widget to the still in the same bundle, even when the widget's kernel
# is gone and all it can show is an error. This second output is hidden except beside that error.
DEAD = ".jp-OutputArea-child:has(> .jupyter-widgets)"
STYLE = (
    f"{DEAD}:not(:has(.aml-explorer)) + * .aml-saved {{ display: block !important }}"
    f"{DEAD}:not(:has(.aml-explorer)):has(+ * .aml-saved) > * {{ font-size: 0 }}"
)


def saved_picture(jpeg: bytes, width: int, alt: str) -> dict[str, str]:
    """The bundle to display straight after an explorer."""
    return {
        "text/html": f'<style>{STYLE}</style><div class="aml-saved" style="display:none">'
        f'<img src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" width="{width}"'
        f' alt="{escape(alt)}"><p>A saved picture. Run the notebook to make it live.</p></div>'
    }
