"""Filling in a reviewer's workbook with another program."""

import io

import openpyxl

from evaluations.readers.rows import Source
from reviews.workbook.collecting import collect_workbooks
from reviews.workbook.making import deal_workbook, find_or_join
from reviews.workbook.writing import workbook_bytes
from teams.audit import OPERATOR


class Book:
    def __init__(self, data):
        self.data, self.book = data, openpyxl.load_workbook(io.BytesIO(data))
        self.sheet = self.book.worksheets[1]
        self.headers = [cell.value for cell in self.sheet[1]]

    @classmethod
    def of(cls, round, reviewer="Reviewer 1", most=None):
        return cls(
            workbook_bytes(deal_workbook(link=find_or_join(round, reviewer), most=most, actor=OPERATOR))
        )

    def column(self, header):
        return [row[self.headers.index(header)] for row in self.sheet.iter_rows(min_row=2)]

    def values(self, header):
        return [cell.value for cell in self.column(header)]

    def fill(self, header, *values):
        for cell, value in zip(self.column(header), values, strict=False):
            cell.value = value
        return self

    def prefer(self, text, answer_a="Answer A", choice="Choice"):
        return self.fill(choice, *("A" if one == text else "B" for one in self.values(answer_a)))

    def rows(self):
        return [list(row) for row in self.sheet.iter_rows(min_row=2, values_only=True)]

    def set_rows(self, rows):
        self.sheet.delete_rows(2, self.sheet.max_row)
        for row in rows:
            self.sheet.append(row)

    def saved(self):
        file = io.BytesIO()
        self.book.save(file)
        return file.getvalue()

    def collect(self, round, overrule=False):
        return collect(round, self.saved(), overrule=overrule)


def collect(round, *files, overrule=False):
    sources = [Source("filled.xlsx", io.BytesIO(data)) for data in files]
    return collect_workbooks(round=round, sources=sources, overrule=overrule, actor=OPERATOR)
