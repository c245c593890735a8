"""Teaching a judge from what people said, and measuring it on cases that it was not taught on."""
