"""Reading back the votes and ratings that count, for the statistics and for other apps."""
