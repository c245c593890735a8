"""The team's pages, driven through their forms with no browser."""

import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html


def rows(n_cases):
    """`dear` is always right; `cheap` is right on every other case, at a tenth of the cost."""
    return [
        {
            "id": f"c{n}",
            "input": f"Question {n}",
            "reference": f"yes {n}",
            "tags": ["odd" if n % 2 else "even"],
            "candidate": name,
            "output": output,
            "cost_usd": cost,
        }
        for n in range(n_cases)
        for name, output, cost in (("dear", f"yes {n}", 0.1), ("cheap", "no" if n % 2 else f"{n} yes", 0.01))
    ]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


class Page:
    """A page as a browser without scripts has it: it sends only what its forms hold."""

    def __init__(self, client, response):
        self.client, self.response, self.path = client, response, response.request["PATH_INFO"]
        self.source = response.content.decode()
        self.tree = html.fromstring(self.source)
        self.text = " ".join(self.tree.text_content().split())

    def press(self, label, within="", **changes):
        """`within` is text of the list item that holds the button."""
        scope = f"//li[contains(., '{within}')]" if within else ""
        button = self.tree.xpath(f"{scope}//button[starts-with(normalize-space(), '{label}')]")[0]
        form = next(button.iterancestors("form"))
        sent = {}
        for name, value in form.form_values():
            sent.setdefault(name, []).append(value)
        if button.get("name"):
            sent[button.get("name")] = button.get("value", "")
        action = button.get("formaction") or form.get("action") or self.path
        return Page(self.client, self.client.post(action.partition("#")[0], sent | changes, follow=True))

    def values(self, xpath):
        return [str(value) for value in self.tree.xpath(xpath)]


def visit(client, path):
    return Page(client, client.get(path, follow=True))


def drop(client, name, content, path="/studies/new"):
    content = content if isinstance(content, bytes) else content.encode()
    return visit(client, path).press("Continue", file=SimpleUploadedFile(name, content))
