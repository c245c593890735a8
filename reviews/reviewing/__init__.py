"""What happens behind a link: the pair that a reviewer is dealt, and the answer that they give."""
