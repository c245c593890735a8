"""Score your functions, gate them against a baseline, and send their outputs to experts.

    report = evenhand.evaluate("cases.csv", {"new": my_app}, metrics=["token_f1", is_polite])
    report.require(min_quality=0.8, max_regression=0.02, reference="baseline.json")

The library is loaded on first use, so that the command and `import evenhand` start at once.
"""

__all__ = ["Connection", "Error", "Report", "Round", "connect", "evaluate", "report", "review"]

TYPE_CHECKING = False  # Type checkers know it by name, and `typing` is slow to import.
if TYPE_CHECKING:
    from evenhand.library.errors import Error
    from evenhand.library.evaluating import Connection, Round, connect, evaluate, report, review
    from evenhand.library.report import Report
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
        from evenhand.library import evaluating

        return getattr(evaluating, name)

    def __dir__() -> list[str]:
        return __all__
